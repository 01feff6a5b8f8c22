/* Loads a fleet, reserves room for a workload and confirms it, through the C API.
 *
 *   cc embed.c $(pkg-config --cflags --libs placement-c) && ./a.out
 */
#include <placement/placement.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char fleet[] =
    "{apiVersion: v1, kind: Node, metadata: {name: east-1},"
    " status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}}\n"
    "---\n"
    "{apiVersion: v1, kind: Node, metadata: {name: east-2},"
    " status: {allocatable: {cpu: 2, memory: 8Gi, pods: 110}}}\n";

static const char request[] =
    "{apiVersion: placement/v1, kind: PlacementRequest, metadata: {namespace: shop, name: web},"
    " spec: {replicas: 3, template: {spec: {containers: [{resources: {requests: {cpu: 2}}}]}}}}";

/* Prints a reply, and ends the program if it is an error. */
static void show(const char* step, placement_code_t code, const placement_reply_t* reply) {
  fprintf(code == PLACEMENT_OK ? stdout : stderr, "%s: %s\n", step,
          placement_reply_json(reply, NULL));
  if (code != PLACEMENT_OK) exit(EXIT_FAILURE);
}

int main(void) {
  const char* in_east = "{\"cluster\": \"east\"}";
  placement_scheduler_t* scheduler;
  placement_reply_t* reply;
  placement_reply_t* decision;
  placement_code_t code;
  const char* json;
  size_t length;

  code = placement_open(NULL, 0, &scheduler, &reply);
  show("open", code, reply);
  placement_reply_free(reply);

  code = placement_apply(scheduler, fleet, strlen(fleet), in_east, strlen(in_east), &reply);
  show("apply", code, reply);
  placement_reply_free(reply);

  code = placement_reserve(scheduler, request, strlen(request), NULL, 0, &decision);
  show("reserve", code, decision);

  /* A controller would write the decision to its API server here, and release it on failure. */
  json = placement_reply_json(decision, &length);
  code = placement_confirm(scheduler, json, length, NULL, 0, &reply);
  show("confirm", code, reply);
  placement_reply_free(reply);
  placement_reply_free(decision);

  placement_close(scheduler);
  return EXIT_SUCCESS;
}
