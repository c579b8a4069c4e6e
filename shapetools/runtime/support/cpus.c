// How many CPUs the process can keep busy. A container often sees all of the
// machine's, and is throttled if it uses more than its cgroup's quota.
#include "program.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *openIn(const char *folder, const char *name) {
  char path[PATH_MAX];
  int length = snprintf(path, sizeof path, "%s/%s", folder, name);
  return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/// Leaves them as they are if the file is absent, or says "max".
static void readNumbers(const char *folder, const char *name, long long *first,
                        long long *second) {
  FILE *file = openIn(folder, name);
  if (!file)
    return;
  if (fscanf(file, "%lld", first) == 1 && second &&
      fscanf(file, "%lld", second) != 1)
    *second = 0;
  fclose(file);
}

/// The least of the cgroup in `folder` and of those above it, rounded up. The
/// first `top` characters are the mount point.
static int64_t quotaIn(char *folder, size_t top) {
  int64_t least = INT64_MAX;
  for (char *end = strchr(folder, 0); end; end = strrchr(folder + top, '/')) {
    *end = 0;
    long long quota = 0, period = 0;
    readNumbers(folder, "cpu.max", &quota, &period);
    readNumbers(folder, "cpu.cfs_quota_us", &quota, NULL);
    readNumbers(folder, "cpu.cfs_period_us", &period, NULL);
    if (quota > 0 && period > 0 && (quota - 1) / period < least)
      least = (quota - 1) / period + 1;
  }
  return least;
}

static int listsCpu(char *names) {
  while (names)
    if (!strcmp(strsep(&names, ","), "cpu"))
      return 1;
  return 0;
}

/// The next field of mountinfo, in which a space is "\040".
static char *nextField(char **line) {
  char *field = strsep(line, " \n"), *to = field;
  for (char *from = field; from && *from; ++from, ++to) {
    *to = *from;
    if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
      *to = (from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0';
      from += 3;
    }
  }
  if (to)
    *to = 0;
  return field;
}

/// A line is "ID PARENT DEVICE SHOWN POINT ... - TYPE SOURCE OPTIONS".
static int64_t quotaAtMount(const char *root, char *line, const char *group,
                            int isUnified) {
  char *fields[5], *field;
  for (int i = 0; i < 5; ++i)
    fields[i] = nextField(&line);
  while ((field = nextField(&line)) && strcmp(field, "-"))
    ;
  char *type = nextField(&line);
  nextField(&line);
  if (!type || strcmp(type, isUnified ? "cgroup2" : "cgroup") ||
      !(isUnified || listsCpu(nextField(&line))))
    return INT64_MAX;

  // A container may be shown only its own part of the tree.
  const char *shown = fields[3], *point = fields[4];
  size_t skipped = strcmp(shown, "/") ? strlen(shown) : 0;
  if (strncmp(group, shown, skipped) ||
      (group[skipped] && group[skipped] != '/'))
    return INT64_MAX;
  char folder[PATH_MAX];
  int length =
      snprintf(folder, sizeof folder, "%s%s%s", root, point, group + skipped);
  return length < (int)sizeof folder
             ? quotaIn(folder, strlen(root) + strlen(point))
             : INT64_MAX;
}

static int64_t quotaOf(const char *root, const char *group, int isUnified) {
  FILE *mounts = openIn(root, "proc/self/mountinfo");
  int64_t least = INT64_MAX;
  char *line = NULL;
  for (size_t size = 0; mounts && getline(&line, &size, mounts) > 0;) {
    int64_t quota = quotaAtMount(root, line, group, isUnified);
    least = quota < least ? quota : least;
  }
  free(line);
  if (mounts)
    fclose(mounts);
  return least;
}

int64_t shapetools_cpu_quota(const char *root) {
  FILE *groups = openIn(root, "proc/self/cgroup");
  int64_t least = INT64_MAX;
  char *line = NULL;
  // A line is "ID:CONTROLLERS:GROUP", and version 2 lists no controllers.
  for (size_t size = 0; groups && getline(&line, &size, groups) > 0;) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    int isUnified = group && !*controllers;
    if (!group || !(isUnified || listsCpu(controllers)))
      continue;
    int64_t quota = quotaOf(root, group, isUnified);
    least = quota < least ? quota : least;
  }
  free(line);
  if (groups)
    fclose(groups);
  return least;
}

static int64_t ownQuota;
static void readOwnQuota(void) { ownQuota = shapetools_cpu_quota(""); }

int64_t shapetools_usable_cpus(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, readOwnQuota);
  cpu_set_t cpus;
  int64_t count = sched_getaffinity(0, sizeof cpus, &cpus)
                      ? sysconf(_SC_NPROCESSORS_ONLN)
                      : CPU_COUNT(&cpus);
  return count < 1 ? 1 : count < ownQuota ? count : ownQuota;
}
