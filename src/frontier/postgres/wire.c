#include "frontier/postgres/wire.h"

#include <assert.h>
#include <endian.h>

/* All big-endian. */
struct array_header {
    uint32_t dimensions, has_nulls, element_type, count, first_index;
};

static struct buf *next_value(struct parameters *parameters)
{
    assert(parameters->count < MAX_PARAMETERS);
    return &parameters->values[parameters->count++];
}

void parameters_add_bytes(struct parameters *parameters, str bytes)
{
    buf_add(next_value(parameters), bytes);
}

void parameters_add_number(struct parameters *parameters, uint64_t number)
{
    uint64_t bytes = htobe64(number);
    parameters_add_bytes(parameters, BYTES_OF(bytes));
}

struct buf *parameters_add_array(struct parameters *parameters, enum element_type type)
{
    struct array_header header = {htobe32(1), 0, htobe32(type), 0, htobe32(1)};
    struct buf *array = next_value(parameters);
    buf_add(array, BYTES_OF(header));
    return array;
}

void parameters_release(struct parameters *parameters)
{
    while (parameters->count)
        buf_release(&parameters->values[--parameters->count]);
}

size_t array_count(const struct buf *array)
{
    return be32toh(((const struct array_header *)(const void *)array->data)->count);
}

void array_add_bytes(struct buf *array, str bytes)
{
    uint32_t length = htobe32(bytes.ptr ? (uint32_t)bytes.len : UINT32_MAX);
    buf_add(array, BYTES_OF(length));
    buf_add(array, bytes);
    ((struct array_header *)(void *)array->data)->count = htobe32((uint32_t)array_count(array) + 1);
}

void array_add_number(struct buf *array, uint64_t number)
{
    uint64_t bytes = htobe64(number);
    array_add_bytes(array, BYTES_OF(bytes));
}

str cell_bytes(const PGresult *rows, int row, int column)
{
    if (PQgetisnull(rows, row, column))
        return (str){0};
    return (str){PQgetvalue(rows, row, column), (size_t)PQgetlength(rows, row, column)};
}

uint64_t cell_number(const PGresult *rows, int row, int column)
{
    str bytes = cell_bytes(rows, row, column);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.len; i++)
        number = number << 8 | (unsigned char)bytes.ptr[i];
    return number;
}
