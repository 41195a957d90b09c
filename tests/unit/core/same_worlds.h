/* Compares two worlds that have played the same game. */
#ifndef THICKET_TEST_SAME_WORLDS_H
#define THICKET_TEST_SAME_WORLDS_H

#include "fixture.h"

/* Compares the latest tick's reply and search log. */
void assert_same_tick(const Fixture *a, const Fixture *b);
void assert_same_image(const Fixture *a, const Fixture *b);

#endif
