#pragma once

#include "src/formats/workloads/expansion.hpp"

namespace placement::io {

// The kinds whose pods take more than paths to work out. Each function expands one of them.

// controllers.cpp
void ExpandCronJob(const Object& object, Expansion& out);
void ExpandDaemonSet(const Object& object, Expansion& out);
void ExpandBroadcastJob(const Object& object, Expansion& out);
void ExpandUnitedDeployment(const Object& object, Expansion& out);
void ExpandLeaderWorkerSet(const Object& object, Expansion& out);

// batch.cpp
void ExpandVolcanoJob(const Object& object, Expansion& out);
void ExpandJobSet(const Object& object, Expansion& out);
void ExpandTrainJob(const Object& object, const Object& runtime, Expansion& out);
void ExpandRay(const Object& object, Expansion& out);
void ExpandWorkflow(const Object& object, Expansion& out);

// jvm.cpp
void ExpandFlinkDeployment(const Object& object, Expansion& out);
void ExpandSparkApplication(const Object& object, Expansion& out);

// services.cpp
void ExpandInferenceService(const Object& object, Expansion& out);
void ExpandLlmInferenceService(const Object& object, Expansion& out);
void ExpandPrometheus(const Object& object, Expansion& out);  // And an Alertmanager.
void ExpandPostgresCluster(const Object& object, Expansion& out);

}  // namespace placement::io
