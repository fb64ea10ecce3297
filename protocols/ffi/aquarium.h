/* libaquarium: Aquarium's tools from C. Link with -laquarium.
 *
 * Strings are UTF-8 and end in NUL. No function panics, exits or raises a signal. */
#ifndef AQUARIUM_H
#define AQUARIUM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AQUARIUM_ABI_VERSION 1

typedef struct aquarium aquarium;

/* The AQUARIUM_ABI_VERSION that the library was built with. */
uint32_t aquarium_abi_version(void);

/* Starts a helper process, which the handle's calls go through.
 *
 * `options` is NULL, or a JSON object whose keys are the flags of `aquarium mcp`:
 *     {"headless": true, "ceiling": "L4", "session": "test", "trace": "traces"}
 * The key "program" gives the path of `aquarium`. Without it, $AQUARIUM_PROGRAM does, and then PATH.
 *
 * On failure it returns NULL and, unless `error` is NULL, sets *error to an envelope that the caller frees. */
aquarium *aquarium_open(const char *options, char **error);

/* Calls a tool and waits for it. `arguments` is a JSON object, or NULL for none.
 *
 * It returns an envelope that the caller frees, and never NULL. A picture is saved, and data.path names its file.
 * Threads may share a handle; their calls take turns. */
char *aquarium_call(aquarium *handle, const char *tool, const char *arguments);

/* Frees an envelope. NULL is allowed. */
void aquarium_free(char *envelope);

/* Stops the sessions that the handle started, unless it was opened with "keep", and frees it.
 * No call may be running on it. NULL is allowed. */
void aquarium_close(aquarium *handle);

#ifdef __cplusplus
}
#endif

#endif
