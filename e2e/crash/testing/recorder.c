// Preloaded into the app. Logs each call that changes or syncs something under $RECORD_UNDER to $RECORD_TO, as a line
// of JSON. Calls run one at a time, so the log's order is the disk's.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static FILE *journal;
static const char *under;

__attribute__((constructor)) static void start(void) {
  under = getenv("RECORD_UNDER");
  journal = fopen(getenv("RECORD_TO"), "ae");
}

static int is_watched(const char *path) { return under && strncmp(path, under, strlen(under)) == 0; }

static int is_open_watched(int descriptor, char *path) {
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = 0;
  return is_watched(path);
}

static void put_hex(const void *bytes, size_t length) {
  for (const unsigned char *byte = bytes; length--; byte++) {
    fputc("0123456789abcdef"[*byte >> 4], journal);
    fputc("0123456789abcdef"[*byte & 15], journal);
  }
}

static void note(const char *call, const char *path, long long number, const void *bytes, size_t length) {
  fprintf(journal, "[\"%s\",\"", call);
  put_hex(path, strlen(path));
  fprintf(journal, "\",%lld,\"", number);
  put_hex(bytes, length);
  fputs("\"]\n", journal);
  fflush(journal);
}

static long long mode_of(const char *path) {
  struct stat stats;
  return lstat(path, &stats) == 0 ? (long long)(stats.st_mode & 07777) : -1;
}

#define RECORD(is_wanted, call, log) \
  if (!(is_wanted)) return call;     \
  pthread_mutex_lock(&turn);         \
  __auto_type result = call;         \
  int cause = errno;                 \
  if (result >= 0) { log; }          \
  pthread_mutex_unlock(&turn);       \
  errno = cause;                     \
  return result

#define RECORD_OPEN_FILE(call, log) \
  char path[PATH_MAX];              \
  RECORD(is_open_watched(descriptor, path), call, log)

#define OPEN(name)                                                        \
  int name(const char *path, int flags, ...) {                            \
    va_list rest;                                                         \
    va_start(rest, flags);                                                \
    mode_t mode = va_arg(rest, mode_t);                                   \
    va_end(rest);                                                         \
    RECORD(is_watched(path) && flags & (O_CREAT | O_TRUNC),               \
           REAL(name)(path, flags, mode),                                 \
           note("create", path, mode_of(path), "", 0);                    \
           if (flags & O_TRUNC) note("truncate", path, 0, "", 0));        \
  }
#define PWRITE(name)                                                                                                 \
  ssize_t name(int descriptor, const void *bytes, size_t length, off_t offset) {                                     \
    RECORD_OPEN_FILE(REAL(name)(descriptor, bytes, length, offset), note("write", path, offset, bytes, result));     \
  }
#define TRUNCATE(name)                                                                     \
  int name(int descriptor, off_t size) {                                                   \
    RECORD_OPEN_FILE(REAL(name)(descriptor, size), note("truncate", path, size, "", 0));   \
  }
#define SYNC(name) \
  int name(int descriptor) { RECORD_OPEN_FILE(REAL(name)(descriptor), note(#name, path, 0, "", 0)); }
#define REMOVE(name) \
  int name(const char *path) { RECORD(is_watched(path), REAL(name)(path), note("remove", path, 0, "", 0)); }

OPEN(open)
OPEN(open64)
PWRITE(pwrite)
PWRITE(pwrite64)
TRUNCATE(ftruncate)
TRUNCATE(ftruncate64)
SYNC(fsync)
SYNC(fdatasync)
REMOVE(unlink)
REMOVE(rmdir)

ssize_t write(int descriptor, const void *bytes, size_t length) {
  RECORD_OPEN_FILE(REAL(write)(descriptor, bytes, length),
                   note("write", path, lseek(descriptor, 0, SEEK_CUR) - result, bytes, result));
}

int fchmod(int descriptor, mode_t mode) {
  RECORD_OPEN_FILE(REAL(fchmod)(descriptor, mode), note("chmod", path, mode, "", 0));
}

int chmod(const char *path, mode_t mode) {
  RECORD(is_watched(path), REAL(chmod)(path, mode), note("chmod", path, mode, "", 0));
}

int mkdir(const char *path, mode_t mode) {
  RECORD(is_watched(path), REAL(mkdir)(path, mode), note("mkdir", path, mode_of(path), "", 0));
}

int symlink(const char *target, const char *path) {
  RECORD(is_watched(path), REAL(symlink)(target, path), note("symlink", path, 0, target, strlen(target)));
}

int rename(const char *from, const char *path) {
  RECORD(is_watched(path), REAL(rename)(from, path), note("rename", path, 0, from, strlen(from)));
}
