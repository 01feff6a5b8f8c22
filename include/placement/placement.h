/* The C API: a cache of the fleet, decisions and reservations. Link placement_c.
 *
 * - Text goes in as a pointer and a length in bytes. It needs no terminating NUL, is not kept, and
 *   may be NULL if the length is 0.
 * - `input` is JSON or YAML, as in the command line's files.
 * - `options` is one JSON object, or empty. An unknown member is PLACEMENT_INVALID.
 * - Unless `reply` is NULL, every call sets *reply, which the caller frees. It holds one JSON
 *   object, which is {"error": {"code": "Invalid", "message": "..."}} if the call did not succeed.
 *   *reply is NULL only when memory has run out. Replies may gain members in later versions.
 * - A call that is refused changes nothing. A request that does not fit is PLACEMENT_OK, with a
 *   decision that says why.
 * - Any thread may make any call at any time, except for placement_close. No call throws.
 */
#ifndef PLACEMENT_PLACEMENT_H
#define PLACEMENT_PLACEMENT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <stddef.h>

#include "version.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These give the version of the library that is loaded, which should be no older than the
 * header. */
long placement_version_number(void);
const char* placement_version(void); /* "0.1.0". Do not free it. */

/* Later versions may add codes. */
typedef int placement_code_t;
enum {
  PLACEMENT_OK = 0,
  PLACEMENT_INVALID = 1,   /* Bad input, options or arguments. */
  PLACEMENT_NOT_FOUND = 2, /* There is no such reservation. */
  PLACEMENT_CONFLICT = 3,  /* Wrong phase, or an idempotency key reused with other input. */
  PLACEMENT_TOO_LARGE = 4, /* The batch is over "maxBatch". */
  PLACEMENT_CANCELLED = 5,
  PLACEMENT_INTERNAL = 6,         /* No memory, or a bug. The call may have taken effect. */
  PLACEMENT_DEADLINE_EXCEEDED = 7 /* A what-if, capacity or rightsize call timed out. */
};

typedef struct placement_scheduler placement_scheduler_t;
typedef struct placement_reply placement_reply_t;

/* Returns the reply's JSON as UTF-8 with a terminating NUL, valid until the reply is freed, or ""
 * for a NULL reply. Sets *length, without the NUL, unless `length` is NULL. */
const char* placement_reply_json(const placement_reply_t* reply, size_t* length);
void placement_reply_free(placement_reply_t* reply); /* Accepts NULL. */

/* Creates a scheduler in *scheduler, which is NULL after an error. The reply is {"warnings": [...],
 * "notes": [...]}: settings that are not honoured, and what was skipped of the fleet. Show them to
 * the user. Options:
 *   "profile"              "default" or "karmada"
 *   "configuration"        the text of what --config reads; extenders are refused
 *   "fleet"                [{"path": file or folder, "cluster": optional owner}], to load first.
 *                          Room is then reserved for its bindings, as by placement_rebuild.
 *   "threads"              the most threads that one call uses; 0, the default, for all cores
 *   "reservedForSeconds"   how long a reservation lasts unless it is confirmed; 30
 *   "confirmedForSeconds"  how long a confirmed one lasts if its pods never appear; 300
 *   "maxBatch"             the most requests in one call; 10000 */
placement_code_t placement_open(const char* options, size_t options_length,
                                placement_scheduler_t** scheduler, placement_reply_t** reply);
/* Frees the scheduler. No other call on it may be running, or follow. Its replies stay valid.
 * Accepts NULL. */
void placement_close(placement_scheduler_t* scheduler);

/* The fleet */

/* placement_apply adds or replaces the objects of `input`, and placement_delete removes them. Each
 * makes all of its changes or none. Deleting needs only the type and metadata of an object, and
 * skips unknown ones. The option "cluster" gives the cluster of objects that do not name one. Once
 * a Cluster object has been applied or deleted, only a Cluster object creates a cluster, and
 * applying a node or pod of an unknown or deleted cluster is PLACEMENT_INVALID. The reply is
 * {"snapshot": 17, "objects": 3, "notes": [...]}. */
placement_code_t placement_apply(placement_scheduler_t* scheduler, const char* input,
                                 size_t input_length, const char* options, size_t options_length,
                                 placement_reply_t** reply);
placement_code_t placement_delete(placement_scheduler_t* scheduler, const char* input,
                                  size_t input_length, const char* options, size_t options_length,
                                  placement_reply_t** reply);
/* Makes the objects of `input` the only ones of their kind in a cluster, as after a watch has
 * listed again. The options "cluster" and "kind" are required. The kind is any that lives in a
 * member cluster, such as Node, Pod or LimitRange. An input of [] deletes them all. The reply is as
 * for placement_apply, with the number "deleted". */
placement_code_t placement_replace(placement_scheduler_t* scheduler, const char* input,
                                   size_t input_length, const char* options, size_t options_length,
                                   placement_reply_t** reply);
/* Replies with the fleet's version and size: {"snapshot": 17, "clusters": 3, "nodes": 40}. It has
 * no options yet. */
placement_code_t placement_describe(placement_scheduler_t* scheduler, const char* options,
                                    size_t options_length, placement_reply_t** reply);

/* Deciding */

/* Every call that decides has the option "timeoutSeconds", such as 0.25. A request that is not
 * decided by then fails with the reason DeadlineExceeded, and reserves nothing.
 *
 * To stop calls from another thread, make them on a handle from placement_stoppable. That handle
 * shares the fleet and the reservations of `scheduler`, and is freed with placement_close. It is
 * NULL if `scheduler` is, or if there is no memory. placement_stop ends the present and future
 * decisions of one handle as a timeout would, and returns at once. */
placement_scheduler_t* placement_stoppable(placement_scheduler_t* scheduler);
void placement_stop(placement_scheduler_t* handle);

/* Replies with the decision on the one request in `input`, and takes no room.
 * Options: "explain", "top", "preempt" and "strict", as the command line's flags. With "fixes", a
 * failure lists small changes that would make the request fit. */
placement_code_t placement_decide(placement_scheduler_t* scheduler, const char* input,
                                  size_t input_length, const char* options, size_t options_length,
                                  placement_reply_t** reply);
/* Decides all the requests in `input`, and takes no room. The reply is {"decisions": [...],
 * "notes": [...]}, in input order. Each request sees as taken the room of those decided before it,
 * unless the option "independent" is true. With "reservePartial", that includes the room of a
 * failure's "partial". With "together", all the requests go into a single cluster, or none is
 * placed. */
placement_code_t placement_decide_batch(placement_scheduler_t* scheduler, const char* input,
                                        size_t input_length, const char* options,
                                        size_t options_length, placement_reply_t** reply);

/* How many more replicas of each workload in `input` the fleet takes: {"capacities": [...],
 * "notes": [...]}, with the lines of `placement capacity -o json`. With the option "together" it
 * counts whole copies of all of them. */
placement_code_t placement_capacity(placement_scheduler_t* scheduler, const char* input,
                                    size_t input_length, const char* options, size_t options_length,
                                    placement_reply_t** reply);

/* Plans the cheapest nodes on which everything still runs, and changes nothing. The reply is the
 * object of `placement rightsize -o json`. Options: "survive", the list "local", and "maxMoves". */
placement_code_t placement_rightsize(placement_scheduler_t* scheduler, const char* options,
                                     size_t options_length, placement_reply_t** reply);

/* Decides the fleet's workloads again: {"fits": false, "bindings": [...], "scenarios": [...],
 * "notes": [...]}. `input` holds changed policies or workloads, or is empty. Options, as the flags
 * of `placement whatif`: the lists "lose", "loseNodes" and "local", and "each", "eachNodes",
 * "rebalance", "maxMoves", "compareProfile", "strict" and "fixes".
 * Unless it is NULL, go_on(context) is asked now and then, and 0 ends the call with
 * PLACEMENT_CANCELLED. It may be called on any thread, and must return. */
placement_code_t placement_whatif(placement_scheduler_t* scheduler, const char* input,
                                  size_t input_length, const char* options, size_t options_length,
                                  int (*go_on)(void* context), void* context,
                                  placement_reply_t** reply);

/* Reservations */

/* As placement_decide, but takes the room, in place of any that the workload had reserved. The
 * decision has a "phase": Reserved, Waiting, Nominated or Failed. If it holds room, it also has a
 * "reservationId". With the option "reservePartial", a failure that has a "partial" reserves that.
 * A call that repeats the option "idempotencyKey" and the input of a recent one reserves nothing.
 * It gets that call's decision with its present phase, which is Ended if the room is gone. */
placement_code_t placement_reserve(placement_scheduler_t* scheduler, const char* input,
                                   size_t input_length, const char* options, size_t options_length,
                                   placement_reply_t** reply);
/* Replies as placement_decide_batch. With the option "gang", it reserves all or none. */
placement_code_t placement_reserve_batch(placement_scheduler_t* scheduler, const char* input,
                                         size_t input_length, const char* options,
                                         size_t options_length, placement_reply_t** reply);

/* The next five calls act on one reservation, and placement_find only looks it up. `decision` is
 * JSON with a member "request": {"kind", "namespace", "name"}, so you can pass a reply of
 * placement_reserve unchanged. The name is the workload's or its binding's. With a member
 * "reservationId", the call never acts on a later reservation of the workload. All but
 * placement_release reply with the decision and its present "phase", which may also be Confirmed or
 * Ended. The reply has "expiresInSeconds" while the reservation holds room, and "displaced" if
 * replicas have lost their room. */
placement_code_t placement_find(placement_scheduler_t* scheduler, const char* decision,
                                size_t decision_length, const char* options, size_t options_length,
                                placement_reply_t** reply);
/* Says that the decision has been written. The room is held until its pods show. */
placement_code_t placement_confirm(placement_scheduler_t* scheduler, const char* decision,
                                   size_t decision_length, const char* options,
                                   size_t options_length, placement_reply_t** reply);
/* Gives the room back: {"released": true}, or false if none was held. */
placement_code_t placement_release(placement_scheduler_t* scheduler, const char* decision,
                                   size_t decision_length, const char* options,
                                   size_t options_length, placement_reply_t** reply);
/* Lets a waiting placement go on. It ends the wait for the plugin that the option "plugin" names
 * or, without that option, for all plugins. */
placement_code_t placement_allow(placement_scheduler_t* scheduler, const char* decision,
                                 size_t decision_length, const char* options, size_t options_length,
                                 placement_reply_t** reply);
/* Fails a waiting placement, with the option "message" as the reason. */
placement_code_t placement_reject(placement_scheduler_t* scheduler, const char* decision,
                                  size_t decision_length, const char* options,
                                  size_t options_length, placement_reply_t** reply);
/* Lists the reservations as {"reservations": [...]}, with the "request", "workload",
 * "reservationId", "phase", "expiresInSeconds", "held" and "displaced" of each. An entry can be
 * passed to placement_release. It has no options yet. */
placement_code_t placement_reservations(placement_scheduler_t* scheduler, const char* options,
                                        size_t options_length, placement_reply_t** reply);
/* Lists the waiting placements as {"decisions": [...]}, each with the "pendingPlugins" that it
 * waits for. It has no options yet. */
placement_code_t placement_waiting(placement_scheduler_t* scheduler, const char* options,
                                   size_t options_length, placement_reply_t** reply);
/* Call this after a restart, once the fleet and its bindings are applied. It makes confirmed
 * reservations for the replicas that bindings list but whose pods the fleet does not show yet. It
 * replies as placement_describe does. */
placement_code_t placement_rebuild(placement_scheduler_t* scheduler, const char* options,
                                   size_t options_length, placement_reply_t** reply);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
