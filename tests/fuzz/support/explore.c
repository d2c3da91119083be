/* The driver for libFuzzer. Its own limits count wall time, which says little on a shared machine. */
#include <signal.h>
#include <sys/time.h>

#include "support/fuzz.h"

enum {
    CPU_SECONDS_FOR_ONE_INPUT = 2
};

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer ends the run on SIGUSR1, and saves the input on SIGABRT. */
static void on_cpu_limit(int number)
{
    raise(number == SIGXCPU ? SIGUSR1 : SIGABRT);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    signal(SIGXCPU, on_cpu_limit);
    signal(SIGPROF, on_cpu_limit);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS_FOR_ONE_INPUT}, NULL);
    fuzz_run((str){(const char *)data, size});
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return 0;
}
