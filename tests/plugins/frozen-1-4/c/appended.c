/* A labeller, or with BANK defined a Mealy system with arguments. */
#include <stdio.h>
#include <string.h>
#include "surmise.h"
static int create(const surmise_context *context, void **session, char *text, size_t capacity) { return SURMISE_OK; }
static void destroy(void *session) {}
int reset(void *session, char *text, size_t capacity) { return SURMISE_OK; }
int pay(void *session, const char *input, const char *arguments, char *text, size_t capacity) {
  long amount;
  if (sscanf(arguments, "{\"amount\":%ld}", &amount) != 1) snprintf(text, capacity, "%s", arguments);
  else snprintf(text, capacity, amount <= 500 ? "PAID" : "REFUSED");
  return SURMISE_OK;
}
int lex(void *session, const char *word, size_t length, char *text, size_t capacity) {
  snprintf(text, capacity, !length ? "EMPTY" : strspn(word, "0123456789") == length ? "INT" : "ERROR");
  return SURMISE_OK;
}
const char *const inputs[] = {"PAY", "PING", NULL};
static const surmise_oracle table = {
  .abi = SURMISE_ABI, .size = sizeof table, .name = "appended", .flags = SURMISE_DETERMINISTIC,
  .create = create, .destroy = destroy,
#ifdef BANK
  .inputs = inputs, .reset = reset, .step_with = pay,
#else
  .label = lex,
#endif
};
const surmise_oracle *surmise_oracle_table(void) { return &table; }
