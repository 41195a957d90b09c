/* The files of page/, which the build compiles in. */
#ifndef THICKETD_HTTP_PAGE_H
#define THICKETD_HTTP_PAGE_H

typedef struct {
    const char *path, *type, *text;
} PageFile;

/* Ends with a NULL path. */
extern const PageFile page_files[];

#endif
