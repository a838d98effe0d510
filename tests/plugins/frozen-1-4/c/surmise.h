/* Surmise oracles in C. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Define surmise_oracle_table(), build with `cc -shared -fPIC`, and name the library under a
 * pipeline's `plugins`. All text is UTF-8 and ends with a NUL.
 *
 * Each call gets `text`, a buffer of `capacity` bytes that the host owns. On success, `step` and
 * `step_with` write their output there, and `label` its label. On failure, any call may write a message
 * there. Text that fills the whole buffer is taken to be cut short, and is an error.
 *
 * One session is never called from two threads at once, but may move between threads. */
#ifndef SURMISE_H
#define SURMISE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SURMISE_ABI 1

/* What a call returns. */
enum {
  SURMISE_OK = 0,
  SURMISE_FAILED = 1, /* The run ends. */
  SURMISE_LOST = 2    /* The system went away: the host destroys the session and tries a new one. */
};

/* Bits of `flags`. */
enum {
  SURMISE_DETERMINISTIC = 1, /* A word always gets the same answer, so none is asked twice. */
  SURMISE_MANY_COPIES = 2    /* Sessions are independent, and may be created and run in parallel. */
};

/* What `create` is told. It and its strings last until the session is destroyed. Later releases
 * may append fields, and `size` says which this host has. */
typedef struct surmise_context {
  uint32_t size;       /* The host's sizeof(surmise_context) */
  uint32_t worker;     /* Which copy of the system to open, from 0. */
  const char *options; /* The pipeline's table as JSON. */
  const char *folder;  /* The folder that the pipeline's paths are relative to. */
  /* Nonzero once the run must stop. Poll it during a long wait, and then fail the call. */
  int (*cancelled)(const struct surmise_context *context);
} surmise_context;

typedef struct surmise_oracle {
  uint32_t abi;  /* SURMISE_ABI */
  uint32_t size; /* sizeof(surmise_oracle) */

  const char *name;           /* The `kind` that pipelines use. */
  const char *version;        /* Your own version; may be NULL. */
  /* A JSON Schema of the options; NULL if there are none. A journal is resumed only with the same
   * options, so mark a port or a time-out with "x-surmise-identity": false. */
  const char *options_schema;
  const char *const *inputs;  /* A Mealy system's inputs, ending with NULL; NULL for any other. */
  uint32_t flags;

  /* Opens a copy of the system. */
  int (*create)(const surmise_context *context, void **session, char *text, size_t capacity);
  void (*destroy)(void *session);

  /* A Mealy system has these two. */
  int (*reset)(void *session, char *text, size_t capacity);
  int (*step)(void *session, const char *input, char *text, size_t capacity);

  /* An acceptor has this one. A word of characters comes as its `length` bytes, which may include
   * NULs; any other word comes as a JSON list. */
  int (*accepts)(void *session, const char *word, size_t length, int *accepted, char *text,
                 size_t capacity);

  /* Release 1 knows no field from here on, and ignores them. Leave NULL those that you do not need. */

  /* A Mealy system with this one may be given `[arguments]`. It is called in place of `step` for an
   * input that has some, and gets them as a JSON object without spaces: {"amount":137}. If `step` is
   * NULL, it gets the other inputs too, with {}. */
  int (*step_with)(void *session, const char *input, const char *arguments, char *text,
                   size_t capacity);

  /* A labeller has this one, and no `inputs`. The word comes as it does to `accepts`, which is then
   * not called. */
  int (*label)(void *session, const char *word, size_t length, char *text, size_t capacity);
} surmise_oracle;

/* Returns a table that lives as long as the library. */
__attribute__((visibility("default")))
const surmise_oracle *surmise_oracle_table(void);

#ifdef __cplusplus
}
#endif

#endif
