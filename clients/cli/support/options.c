#include "support/options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/system.h"

enum { MAX_OPTIONS = 32, HELP = 'h', VERSION = 256, FIRST_OPTION };

void usage_error(const Usage *usage, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", usage->program);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry '%s --help'.\n", usage->program);
    exit(EXIT_BAD_USAGE);
}

static void print_option(const Option *option) {
    char form[64];
    snprintf(form, sizeof form, "--%s %s", option->name,
             option->value_name ? option->value_name : "");
    printf("  %-21s %s", form, option->help);
    if (option->text && *option->text) printf(" (default %s)", *option->text);
    if (option->count && *option->count) printf(" (default %.0f)", (double)*option->count);
    if (option->number && *option->number) printf(" (default %g)", *option->number);
    putchar('\n');
}

static void print_help(const Usage *usage, const Option *options) {
    printf("usage: %s [OPTIONS]%s%s\n\n%s\n\n", usage->program, *usage->operands ? " " : "",
           usage->operands, usage->summary);
    for (const Option *option = options; option->name; option++) print_option(option);
    print_option(&(Option){.name = "help", .help = "print this and exit"});
    print_option(&(Option){.name = "version", .help = "print the version and exit"});
    if (usage->print_more_help) usage->print_more_help();
}

static double parse_number(const Usage *usage, const Option *option, const char *text) {
    char *end;
    double number = strtod(text, &end);
    bool in_range = number >= option->min && number <= option->max;
    if (end == text || *end || !in_range || (option->count && number != floor(number))) {
        usage_error(usage, "--%s takes a %snumber from %.15g to %.15g, not '%s'", option->name,
                    option->count ? "whole " : "", option->min, option->max, text);
    }
    return number;
}

static void append(const Usage *usage, const Option *option, const char *text) {
    if (option->list->count == MAX_REPEATS)
        usage_error(usage, "--%s can be given at most %d times", option->name, MAX_REPEATS);
    option->list->items[option->list->count++] = text;
}

static void store(const Usage *usage, const Option *option, const char *text) {
    if (option->flag) *option->flag = true;
    else if (option->text) *option->text = text;
    else if (option->list) append(usage, option, text);
    else if (option->count) *option->count = (uint64_t)parse_number(usage, option, text);
    else *option->number = parse_number(usage, option, text);
}

/* A first pass finds --help, so that it shows the defaults and works beside any mistake. */
static void answer_queries(const Usage *usage, const Option *options, const struct option *table,
                           int argc, char **argv) {
    optind = 0;
    for (int found; (found = getopt_long(argc, argv, "-:h", table, NULL)) != -1;) {
        if (found == HELP) print_help(usage, options);
        else if (found == VERSION) puts("thicket " THICKET_VERSION);
        else continue;
        exit(EXIT_SUCCESS);
    }
}

Operands parse_options(const Usage *usage, const Option *options, int argc, char **argv) {
    struct option table[MAX_OPTIONS + 3] = {{"help", no_argument, NULL, HELP},
                                            {"version", no_argument, NULL, VERSION}};
    for (int i = 0; options[i].name; i++) {
        assert(i < MAX_OPTIONS);
        int takes = options[i].flag ? no_argument : required_argument;
        table[i + 2] = (struct option){options[i].name, takes, NULL, FIRST_OPTION + i};
    }
    answer_queries(usage, options, table, argc, argv);

    optind = 0;
    for (int found; (found = getopt_long(argc, argv, ":", table, NULL)) != -1;) {
        if (found >= FIRST_OPTION) store(usage, &options[found - FIRST_OPTION], optarg);
        else if (found == ':') usage_error(usage, "%s needs a value", argv[optind - 1]);
        else if (optopt >= VERSION) usage_error(usage, "%s takes no value", argv[optind - 1]);
        else if (optopt) usage_error(usage, "unknown option '-%c'", optopt);
        else usage_error(usage, "unknown option '%s'", argv[optind - 1]);
    }
    int count = argc - optind;
    if (count < usage->min_operands) usage_error(usage, "expected %s", usage->operands);
    if (usage->max_operands >= 0 && count > usage->max_operands)
        usage_error(usage, "unexpected argument '%s'", argv[optind + usage->max_operands]);
    return (Operands){argv + optind, (size_t)count};
}

uint64_t parse_id(const Usage *usage, const char *what, const char *text) {
    char *end;
    errno = 0;
    uint64_t id = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno)
        usage_error(usage, "%s is an id from 0 to 2^64 - 1, not '%s'", what, text);
    return id;
}
