// Preloaded into a writer of an index. It counts the calls that change files, and at call number INTERRUPT_AT
// does what INTERRUPT_BY says: "kill" the process, or fail as on a "full" disk from there on. With "stop", it
// instead stops the process when it first opens a shard.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int by(const char* how) { return strcmp(getenv("INTERRUPT_BY"), how) == 0; }

static int fails(int needs_room) {
  static int calls;
  if (by("stop") || ++calls < atoi(getenv("INTERRUPT_AT"))) return 0;
  if (by("kill")) raise(SIGKILL);
  if (needs_room) errno = ENOSPC;
  return needs_room;
}

int open(const char* path, int flags, ...) {
  static int shards;
  va_list rest;
  va_start(rest, flags);
  const int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
  va_end(rest);
  if (by("stop") && strstr(path, "shard-") && shards++ == 0) raise(SIGSTOP);
  return (flags & O_CREAT) && fails(1) ? -1 : NEXT(open)(path, flags, mode);
}

ssize_t write(int file, const void* bytes, size_t count) {
  struct stat status;
  const int on_disk = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  return on_disk && fails(1) ? -1 : NEXT(write)(file, bytes, count);
}

// Nothing here survives a power cut, so the wait is spared.
int fsync(int file) { return fails(1) ? -1 : 0; }
int mkdir(const char* path, mode_t mode) { return fails(1) ? -1 : NEXT(mkdir)(path, mode); }
int rename(const char* from, const char* to) { return fails(1) ? -1 : NEXT(rename)(from, to); }
int unlink(const char* path) { return fails(0) ? -1 : NEXT(unlink)(path); }
