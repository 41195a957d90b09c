/* Sorts step schemas, and frees a domain. compiler/build_domain.c builds the domain. */
#include "planner/domain/domain.h"

int schemas_by_id(const void *left, const void *right) {
    const StepSchema *const *a = left, *const *b = right;
    return ((*a)->id > (*b)->id) - ((*a)->id < (*b)->id);
}

int schemas_by_name(const void *left, const void *right) {
    SchemaName a = (*(const StepSchema *const *)left)->name,
               b = (*(const StepSchema *const *)right)->name;
    if (a.action != b.action) return a.action < b.action ? -1 : 1;
    if (a.choice != b.choice) return a.choice < b.choice ? -1 : 1;
    return (a.part > b.part) - (a.part < b.part);
}

void domain_free(Domain *domain) {
    idmap_free(&domain->by_form, &domain->heap);
    idmap_free(&domain->writers, &domain->heap);
}
