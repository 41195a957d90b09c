/** An error of the daemon, or with the code `connection` a failure to reach it. */
export class ThicketError extends Error {
  override readonly name = "ThicketError";

  constructor(
    /** One of the protocol's stable codes. */
    readonly code: string,
    message: string,
    /** The daemon's whole error, which may have `diagnostics` or `expected`. */
    readonly details: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}
