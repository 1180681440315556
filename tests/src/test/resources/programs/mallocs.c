/* The native methods of programs.process.Mallocs. JNI's types are spelled as plain pointers. */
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

void NATIVE(replace)(void *env, void *type, int slot) {
  free(cache[slot]);
  cache[slot] = malloc(2000);
}

void *NATIVE(open)(void *env, void *type) {
  void **parent = malloc(48);
  *parent = malloc(1000);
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
