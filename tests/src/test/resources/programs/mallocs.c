/* The native methods of programs.process.Mallocs. JNI's types are spelled as plain pointers. */
#include <sys/wait.h>
#include <unistd.h>

#define NATIVE(name) Java_programs_process_Mallocs_##name

static void *table[64];
static void *cache[64];
static __thread void *thread_cache[64];
static void *batch[50000];

void NATIVE(setUp)(void *env, void *type) {
  for (int i = 0; i < 64; i++) table[i] = malloc(4096);
  for (int i = 0; i < 3; i++) memset(malloc(100), 1, 100);
}

void NATIVE(encode)(void *env, void *type, int size, char fails) {
  char *scratch = malloc(size);
  memset(scratch, 1, size);
  if (!fails) free(scratch);
}

void NATIVE(lookUp)(void *env, void *type, int key) {
  if (!cache[key % 64]) cache[key % 64] = malloc(300);
}

void NATIVE(lookUpInThread)(void *env, void *type, int key) {
  if (!thread_cache[key % 64]) thread_cache[key % 64] = malloc(300);
}

/* As an old libstdc++ keeps a string of one letter: by the address of its text, after a header. */
void NATIVE(internName)(void *env, void *type, int key) {
  static char **names;
  if (!names) names = calloc(200, sizeof *names);
  names[key] = (char *) memset(malloc(26), 1, 26) + 24;
}

void NATIVE(replace)(void *env, void *type, int slot) {
  free(cache[slot]);
  cache[slot] = malloc(2000);
}

void *NATIVE(open)(void *env, void *type) {
  void **parent = malloc(48);
  *parent = malloc(1000);
  /* A stale pointer, such as malloc leaves in memory that it hands out again. */
  parent[1] = (char *) table[5] + 64;
  return parent;
}

void NATIVE(append)(void *env, void *type, void **last) {
  void **row = malloc(64);
  *row = *last;
  *last = row;
}

void NATIVE(churn)(void *env, void *type, int count) {
  for (int i = 0; i < count; i++) batch[i] = malloc(32 + i % 200);
  for (int i = 0; i < count; i++) {
    free(batch[i]);
    batch[i] = 0;
  }
}

/* Taken as the library loads, and so before the profiler can hook it. */
static void (*saved_free)(void *);
__attribute__((constructor)) static void save_free(void) { saved_free = free; }

/* Blocks of every kind of bin, with gaps between so that some have no free neighbour. */
void NATIVE(fillBatch)(void *env, void *type, int index) {
  static const int sizes[] = {24, 100, 300, 1000, 5000, 5000, 40000, 300000};
  batch[index] = memset(malloc(sizes[index % 8]), 1, sizes[index % 8]);
  if (index % 20 == 0) batch[10000 + index] = memset(malloc(2000), 1, 2000);
}

void NATIVE(freeUnseen)(void *env, void *type, int index) {
  if (index % 3) saved_free(batch[index]);
  else free(realloc(batch[index], 0));
  batch[index] = 0;
}

/* The child fills the profiler's buffers, frees what its parent keeps, and loses blocks itself. */
void NATIVE(forkWorker)(void *env, void *type) {
  int child = fork();
  if (child == 0) {
    for (int i = 0; i < 64; i++) free(table[i]);
    for (int i = 0; i < 10000; i++) NATIVE(encode)(env, type, 700, i % 10 == 0);
    _exit(0);
  }
  waitpid(child, 0, 0);
}
