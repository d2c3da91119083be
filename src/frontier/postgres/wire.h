/* Parameters and results in PostgreSQL's binary form. Every number is sent as an int8. */
#pragma once

#include <libpq-fe.h>

#include "base/buf.h"

enum {
    MAX_PARAMETERS = 14
};

/* The values are PostgreSQL's type numbers. */
enum element_type {
    OF_BYTEA = 17,
    OF_INT8 = 20,
    OF_TEXT = 25,
};

/* A zeroed one is empty and ready. They become $1, $2 and so on, in the order in which they are added. */
struct parameters {
    struct buf values[MAX_PARAMETERS];
    int count;
};

void parameters_add_number(struct parameters *parameters, uint64_t number);
void parameters_add_bytes(struct parameters *parameters, str bytes);
/* An empty array, which can be filled until the parameters are used. */
struct buf *parameters_add_array(struct parameters *parameters, enum element_type type);
void parameters_release(struct parameters *parameters);

void array_add_number(struct buf *array, uint64_t number);
/* A NULL `ptr` is SQL's NULL. */
void array_add_bytes(struct buf *array, str bytes);
size_t array_count(const struct buf *array);

/* Of a boolean or any integer that is not negative; 0 for NULL. */
uint64_t cell_number(const PGresult *rows, int row, int column);
/* Followed by a NUL. NULL gives a NULL `ptr`. */
str cell_bytes(const PGresult *rows, int row, int column);
