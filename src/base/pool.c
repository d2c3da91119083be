#include "base/pool.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/vec.h"

enum {
    LOOP_DESCRIPTORS = 4 /* for epoll, for io_uring since libuv 1.45, and a pipe */
};

struct pool {
    /* The loop's own. */
    uv_prepare_t before_waiting;
    uv_async_t has_finished;
    struct list submitted;
    size_t load;
    unsigned max_threads;
    unsigned open_handles;
    VEC(pthread_t) threads;

    /* Shared, under `lock`. */
    pthread_mutex_t lock;
    pthread_cond_t has_waiting;
    struct list waiting;
    struct list finished;
    bool ending;
};

static void *serve(void *argument)
{
    struct pool *pool = argument;
    /* A batch thread that wakes does not preempt the loop, which everything else waits for. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    pthread_mutex_lock(&pool->lock);
    while (!pool->ending) {
        struct list_node *node = list_shift(&pool->waiting);
        if (!node) {
            pthread_cond_wait(&pool->has_waiting, &pool->lock);
            continue;
        }
        bool more = pool->waiting.count > 0;
        pthread_mutex_unlock(&pool->lock);
        if (more)
            pthread_cond_signal(&pool->has_waiting);
        struct job *job = CONTAINER_OF(node, struct job, node);
        job->work(job);
        pthread_mutex_lock(&pool->lock);
        list_append(&pool->finished, node);
        if (pool->finished.count == 1) {
            pthread_mutex_unlock(&pool->lock);
            uv_async_send(&pool->has_finished);
            pthread_mutex_lock(&pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void start_threads(struct pool *pool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->threads.count < MIN(pool->max_threads, pool->load)) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, pool) != 0) {
            mem_checked(pool->threads.items); /* the pool can work with fewer threads, but needs one */
            pool->max_threads = (unsigned)pool->threads.count;
            break;
        }
        VEC_PUSH(&pool->threads, thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void hand_over(uv_prepare_t *handle)
{
    struct pool *pool = handle->data;
    uv_prepare_stop(handle);
    if (pool->threads.count < MIN(pool->max_threads, pool->load))
        start_threads(pool);
    pthread_mutex_lock(&pool->lock);
    list_splice(&pool->waiting, &pool->submitted);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_waiting);
}

static void take_back(uv_async_t *handle)
{
    struct pool *pool = handle->data;
    pthread_mutex_lock(&pool->lock);
    struct list finished = list_take(&pool->finished);
    pthread_mutex_unlock(&pool->lock);
    for (struct list_node *node; (node = list_shift(&finished));) {
        struct job *job = CONTAINER_OF(node, struct job, node);
        if (--pool->load == 0)
            uv_unref((uv_handle_t *)handle);
        job->done(job);
    }
}

/* The first uv_loop_init() aborts if it gets its epoll descriptor, and then no pipe. */
static int try_descriptors(void)
{
    int fds[LOOP_DESCRIPTORS];
    size_t count = 0;
    while (count < COUNT_OF(fds) && (fds[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    int status = count == COUNT_OF(fds) ? 0 : -errno;
    while (count)
        close(fds[--count]);
    return status;
}

bool pool_init_loop(uv_loop_t *loop, struct error *error)
{
    int status = try_descriptors();
    if (status == 0)
        status = uv_loop_init(loop);
    errno = -status;
    return status == 0 || fail_errno(error, "cannot start an event loop");
}

struct pool *pool_new(uv_loop_t *loop, unsigned threads)
{
    struct pool *pool = mem_zeroed(1, sizeof *pool);
    pool->max_threads = threads;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_waiting, NULL);
    uv_prepare_init(loop, &pool->before_waiting);
    uv_async_init(loop, &pool->has_finished, take_back);
    uv_unref((uv_handle_t *)&pool->has_finished);
    pool->before_waiting.data = pool->has_finished.data = pool;
    pool->open_handles = 2;
    return pool;
}

void pool_submit(struct pool *pool, struct job *job, void (*work)(struct job *), void (*done)(struct job *))
{
    job->work = work;
    job->done = done;
    list_append(&pool->submitted, &job->node);
    if (pool->load++ == 0)
        uv_ref((uv_handle_t *)&pool->has_finished);
    uv_prepare_start(&pool->before_waiting, hand_over);
}

size_t pool_load(const struct pool *pool)
{
    return pool->load;
}

static void handle_closed(uv_handle_t *handle)
{
    struct pool *pool = handle->data;
    if (--pool->open_handles == 0)
        free(pool);
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    assert(pool->load == 0);
    pthread_mutex_lock(&pool->lock);
    pool->ending = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_waiting);
    VEC_EACH (thread, &pool->threads)
        pthread_join(*thread, NULL);
    VEC_RELEASE(&pool->threads);
    pthread_cond_destroy(&pool->has_waiting);
    pthread_mutex_destroy(&pool->lock);
    uv_close((uv_handle_t *)&pool->before_waiting, handle_closed);
    uv_close((uv_handle_t *)&pool->has_finished, handle_closed);
}
