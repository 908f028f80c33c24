/* Preloaded into a process, this moves its wall clock by the seconds in the file DRILL_CLOCK. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *shared;

/* It allocates nothing and looks up no symbol, as jemalloc reads the clock while it starts. */
static int64_t offset(void) {
    const char *path;
    if (!shared && (path = getenv("DRILL_CLOCK"))) {
        int file = open(path, O_RDONLY);
        void *memory = mmap(NULL, sizeof *shared, PROT_READ, MAP_SHARED, file, 0);
        if (memory == MAP_FAILED) abort();
        close(file);
        shared = memory;
    }
    return shared ? *shared : 0;
}

/* Before a server can overwrite its environment with its title. */
__attribute__((constructor)) static void start(void) { offset(); }

int clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = syscall(SYS_clock_gettime, clock, now);
    if (!failed && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE))
        now->tv_sec += offset();
    return failed;
}

int gettimeofday(struct timeval *now, void *zone) {
    int failed = syscall(SYS_gettimeofday, now, zone);
    if (!failed) now->tv_sec += offset();
    return failed;
}

time_t time(time_t *copy) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return copy ? (*copy = now.tv_sec) : now.tv_sec;
}

/* The kernel compares deadlines with the machine's clock, so they are moved back to it. */

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *end) {
    if (end->tv_sec < 1000000000) /* Seconds since the boot, and not since 1970. */
        return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, end);
    struct timespec real = {end->tv_sec - offset(), end->tv_nsec};
    return pthread_cond_clockwait(cond, mutex, CLOCK_REALTIME, &real);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *end) {
    struct timespec real = {end->tv_sec - offset(), end->tv_nsec};
    return sem_clockwait(semaphore, CLOCK_REALTIME, &real);
}
