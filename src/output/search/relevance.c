#include "output/search/relevance.h"

#include <assert.h>
#include <math.h>

enum {
    LENGTH_CLASSES = 256, /* as in RELEVANCE_SQL */
    CLASSES_PER_DOUBLING = 8,
    TITLE_WEIGHT = 10,
};

/* BM25's usual parameters. */
static const double k1 = 1.2, b = 0.75;

int64_t relevance_row_id(int64_t page_id, size_t length)
{
    int64_t length_class = lround(CLASSES_PER_DOUBLING * log2((double)length + 1));
    return page_id * LENGTH_CLASSES + MIN(length_class, LENGTH_CLASSES - 1);
}

int64_t relevance_page_id(int64_t row_id)
{
    return row_id / LENGTH_CLASSES;
}

static int count_row(const Fts5ExtensionApi *api, Fts5Context *row, void *count)
{
    (void)api, (void)row;
    ++*(double *)count;
    return SQLITE_OK;
}

/* Each phrase's inverse document frequency, kept for the query's other rows. NULL if that fails. */
static const double *get_weights(const Fts5ExtensionApi *api, Fts5Context *row)
{
    double *weights = api->xGetAuxdata(row, 0);
    if (weights)
        return weights;
    int phrases = api->xPhraseCount(row);
    sqlite3_int64 total = 0;
    api->xRowCount(row, &total);
    weights = mem_zeroed((size_t)phrases, sizeof *weights);
    for (int i = 0; i < phrases; i++) {
        double matches = 0;
        if (phrases > 1) /* the weight of a single one changes no order */
            api->xQueryPhrase(row, i, &matches, count_row);
        weights[i] = log(((double)total + 1) / (matches + 0.5));
    }
    return api->xSetAuxdata(row, weights, free) == SQLITE_OK ? weights : NULL;
}

static double frequency_of(const Fts5ExtensionApi *api, Fts5Context *row, int phrase)
{
    Fts5PhraseIter iterator;
    int column = -1, position = 0;
    double frequency = 0;
    for (api->xPhraseFirst(row, phrase, &iterator, &column, &position); column >= 0;
         api->xPhraseNext(row, &iterator, &column, &position))
        frequency += column == COLUMN_TITLE ? TITLE_WEIGHT : 1;
    return frequency;
}

void relevance_function(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result, int count,
                        sqlite3_value **arguments)
{
    assert(count == 1);
    (void)count;
    const double *weights = get_weights(api, row);
    if (!weights) {
        sqlite3_result_error_nomem(result);
        return;
    }
    double classes_above = (double)(api->xRowid(row) % LENGTH_CLASSES) - sqlite3_value_double(arguments[0]);
    double saturation = k1 * (1 - b + b * exp2(classes_above / CLASSES_PER_DOUBLING)), score = 0;
    for (int i = 0; i < api->xPhraseCount(row); i++) {
        double frequency = frequency_of(api, row, i);
        score += weights[i] * frequency / (frequency + saturation);
    }
    sqlite3_result_double(result, score);
}
