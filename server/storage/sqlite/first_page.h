/* The first page of a database holds its schema, and SQLite reads nothing without it. That page is
 * the same in every database of one schema, so an empty database can supply a new one. */
#ifndef THICKETD_STORAGE_FIRST_PAGE_H
#define THICKETD_STORAGE_FIRST_PAGE_H

#include "storage/sqlite/sql.h"

/* Fails as damage if the header counts fewer pages than the file has. SQLite would not notice that,
 * and would overwrite the pages beyond its count. */
void first_page_check(Sql *sql, uint64_t file_bytes);

/* Overwrites the first page of the file, which must be closed. Returns false, and changes nothing,
 * unless the pages after it are those of a known schema. */
bool first_page_replace(const char *path);

#endif
