#include "base/regex.h"

#include <pthread.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MATCH_LIMIT = 1000000, /* a few milliseconds */
    JIT_STACK_LIMIT = 1 << 20,
};

struct regex {
    pcre2_code *code;
    char *pattern;
};

/* What a search writes to; each thread has its own. */
struct scratch {
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

static pthread_key_t scratch_key;

static void scratch_free(void *memory)
{
    struct scratch *scratch = memory;
    pcre2_match_data_free(scratch->data);
    pcre2_match_context_free(scratch->context);
    pcre2_jit_stack_free(scratch->stack);
    free(scratch);
}

static void make_scratch_key(void)
{
    pthread_key_create(&scratch_key, scratch_free);
}

static struct scratch *own_scratch(void)
{
    struct scratch *scratch = pthread_getspecific(scratch_key);
    if (!scratch) {
        scratch = mem_alloc(sizeof *scratch);
        scratch->data = mem_checked(pcre2_match_data_create(1, NULL));
        scratch->context = mem_checked(pcre2_match_context_create(NULL));
        scratch->stack = pcre2_jit_stack_create(32 * KIB, JIT_STACK_LIMIT, NULL);
        pcre2_set_match_limit(scratch->context, MATCH_LIMIT);
        pcre2_jit_stack_assign(scratch->context, NULL, scratch->stack);
        pthread_setspecific(scratch_key, scratch);
    }
    return scratch;
}

struct regex *regex_new(str pattern, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_scratch_key);
    int problem = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len, 0, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(problem, message, sizeof message);
        fail_with(error, FAULT_USAGE, "bad regular expression '%.*s': %s at offset %zu", STR_ARG(pattern),
                  (const char *)message, offset);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without a JIT, pcre2_match interprets */
    struct regex *regex = mem_alloc(sizeof *regex);
    *regex = (struct regex){code, mem_checked(strndup(pattern.ptr, pattern.len))};
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    free(regex->pattern);
    free(regex);
}

const char *regex_pattern(const struct regex *regex)
{
    return regex->pattern;
}

enum regex_result regex_search(const struct regex *regex, str subject)
{
    struct scratch *scratch = own_scratch();
    PCRE2_SPTR bytes = (PCRE2_SPTR)(subject.len ? subject.ptr : "");
    int result = pcre2_match(regex->code, bytes, subject.len, 0, 0, scratch->data, scratch->context);
    if (result >= 0)
        return REGEX_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_GAVE_UP;
}
