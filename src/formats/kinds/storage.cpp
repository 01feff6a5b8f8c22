#include "src/formats/kinds/storage.hpp"

#include <algorithm>
#include <array>

#include "placement/kinds.hpp"
#include "placement/model/storage.hpp"
#include "src/formats/kinds/values.hpp"

namespace placement::io {
namespace {

constexpr std::string_view kClassAnnotation = "volume.beta.kubernetes.io/storage-class";

// A type of volume that Kubernetes once served itself.
struct InTreeType {
  std::string_view source, id_field, provisioner, driver;
  InlineDisk::Sharing sharing = InlineDisk::Sharing::kAlways;
};

constexpr auto kInTreeTypes = std::to_array<InTreeType>({
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com",
     InlineDisk::Sharing::kNever},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io",
     InlineDisk::Sharing::kIfReadOnly},
    {"azureDisk", "diskName", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
    {"vsphereVolume", "volumePath", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"},
    {"iscsi", "iqn", "iscsi", "iscsi", InlineDisk::Sharing::kIfReadOnly},
    {"rbd", "image", "rbd", "rbd", InlineDisk::Sharing::kIfReadOnly},
});

AccessModes DecodeAccessModes(Value list) {
  AccessModes modes;
  for (const Value mode : list.Items()) {
    modes.*mode.OneOf<bool AccessModes::*>(
               {{"ReadWriteOnce", &AccessModes::read_write_once},
                {"ReadOnlyMany", &AccessModes::read_only_many},
                {"ReadWriteMany", &AccessModes::read_write_many},
                {"ReadWriteOncePod", &AccessModes::read_write_once_pod}}) = true;
  }
  return modes;
}

bool IsBlock(Value spec) {
  return spec["volumeMode"].OneOf<bool>({{"Filesystem", false}, {"Block", true}}, false);
}

NodeSelectorTerm DecodeTopologyTerm(Value term) {
  return {.match_expressions = term["matchLabelExpressions"].List([](Value each) {
    return Requirement{.key = each["key"].Required().String(), .values = each["values"].Strings()};
  })};
}

StorageClass DecodeStorageClass(const Object& object) {
  const Value root = object.root();
  const Value annotations = object.metadata()["annotations"];
  StorageClass decoded{
      .is_default =
          annotations["storageclass.kubernetes.io/is-default-class"].Text() == "true" ||
          annotations["storageclass.beta.kubernetes.io/is-default-class"].Text() == "true",
      .created = DecodeCreationTime(object),
      .provisioner = root["provisioner"].String(),
      .waits_for_consumer = root["volumeBindingMode"].OneOf<bool>(
          {{"Immediate", false}, {"WaitForFirstConsumer", true}}, false)};
  const auto* const migrated =
      std::ranges::find(kInTreeTypes, decoded.provisioner, &InTreeType::provisioner);
  if (migrated != kInTreeTypes.end()) decoded.provisioner = migrated->driver;
  if (decoded.provisioner == "kubernetes.io/no-provisioner") decoded.provisioner.clear();
  if (!root["allowedTopologies"].empty())
    decoded.allowed_topologies = root["allowedTopologies"].List(DecodeTopologyTerm);
  return decoded;
}

PersistentVolumeClaim DecodeVolumeClaim(const Object& object) {
  const Value annotations = object.metadata()["annotations"];
  return {.uid = object.metadata()["uid"].String(),
          .spec = DecodeVolumeClaimSpec(object.root()),
          .bound = !object.spec()["volumeName"].empty() &&
                   annotations["pv.kubernetes.io/bind-completed"].present(),
          .lost = object.status()["phase"].Text() == "Lost",
          .deleting = object.metadata()["deletionTimestamp"].present(),
          .selected_node = annotations["volume.kubernetes.io/selected-node"].String()};
}

PersistentVolume DecodeVolume(const Object& object) {
  const Value spec = object.spec();
  const std::string_view phase = object.status()["phase"].Text();
  const Value annotated = object.metadata()["annotations"][kClassAnnotation];
  PersistentVolume volume{
      .labels = DecodeLabels(object.metadata()["labels"]),
      .storage_class = (annotated.present() ? annotated : spec["storageClassName"]).String(),
      .capacity = DecodeQuantity(spec["capacity"]["storage"]),
      .access_modes = DecodeAccessModes(spec["accessModes"]),
      .is_block = IsBlock(spec),
      .attributes_class = spec["volumeAttributesClassName"].String(),
      .node_affinity = DecodeNodeTerms(spec["nodeAffinity"]["required"]),
      .available = phase.empty() || phase == "Available",
      .deleting = object.metadata()["deletionTimestamp"].present(),
      .driver = spec["csi"]["driver"].String(),
      .handle = spec["csi"]["volumeHandle"].String()};
  if (const Value claim = spec["claimRef"]; !claim.empty())
    volume.claim = {claim["namespace"].String(), claim["name"].String(), claim["uid"].String()};
  for (const Value source : spec.Members()) {
    if (const std::optional<InlineDisk> disk = DecodeDisk(source)) {
      volume.driver = disk->driver;
      volume.handle = disk->id;
    }
  }
  return volume;
}

CsiDriver DecodeCsiDriver(const Object& object) {
  return {.attaches = object.spec()["attachRequired"].Bool(true),
          .reports_capacity = object.spec()["storageCapacity"].Bool()};
}

CsiNode DecodeCsiNode(const Object& object) {
  CsiNode node;
  for (const Value each : object.spec()["drivers"].Items()) {
    CsiNode::Driver& driver = node.drivers[each["name"].Required().String()];
    driver.topology_keys = each["topologyKeys"].Strings();
    if (const Value count = each["allocatable"]["count"]; count.present())
      driver.most_volumes = static_cast<std::int32_t>(count.IntBetween(0, INT32_MAX));
  }
  return node;
}

// An absent selector selects no node, and an empty one all.
NodeTerms TermsOfSelector(Value value) {
  if (!value.present()) return std::vector<NodeSelectorTerm>();
  LabelSelector selector = DecodeSelector(value);
  if (selector.empty()) return std::nullopt;
  for (const auto& [key, wanted] : selector.match_labels)
    selector.match_expressions.push_back({.key = key, .values = {wanted}});
  return std::vector<NodeSelectorTerm>{
      {.match_expressions = std::move(selector.match_expressions)}};
}

CsiStorageCapacity DecodeStorageCapacity(const Object& object) {
  const Value root = object.root();
  return {.storage_class = root["storageClassName"].Required().String(),
          .nodes = TermsOfSelector(root["nodeTopology"]),
          .capacity = DecodeOptionalQuantity(root["capacity"]),
          .largest_volume = DecodeOptionalQuantity(root["maximumVolumeSize"])};
}

VolumeAttachment DecodeAttachment(const Object& object) {
  return {.node = object.spec()["nodeName"].Required().String(),
          .volume = object.spec()["source"]["persistentVolumeName"].String()};
}

}  // namespace

VolumeClaimSpec DecodeVolumeClaimSpec(Value claim) {
  VolumeClaimSpec spec = DecodeBareClaimSpec(claim["spec"]);
  const Value annotated = claim["metadata"]["annotations"][kClassAnnotation];
  if (annotated.present()) spec.storage_class = annotated.Text();
  return spec;
}

VolumeClaimSpec DecodeBareClaimSpec(Value spec) {
  const Value name = spec["storageClassName"];
  spec.CheckSpelling({"storageClassName", "accessModes", "resources", "volumeMode", "volumeName",
                      "volumeAttributesClassName", "selector"});
  return {.storage_class = name.present() ? std::optional(name.String()) : std::nullopt,
          .size = DecodeQuantity(spec["resources"]["requests"]["storage"]),
          .access_modes = DecodeAccessModes(spec["accessModes"]),
          .is_block = IsBlock(spec),
          .attributes_class = spec["volumeAttributesClassName"].String(),
          .selector = DecodeOptionalSelector(spec["selector"]),
          .volume_name = spec["volumeName"].String()};
}

std::optional<InlineDisk> DecodeDisk(Value source) {
  const auto* const type = std::ranges::find(kInTreeTypes, source.key(), &InTreeType::source);
  if (type == kInTreeTypes.end() || !source.present()) return std::nullopt;
  InlineDisk disk{.driver = std::string(type->driver),
                  .id = source[type->id_field].String(),
                  .sharing = type->sharing,
                  .read_only = source["readOnly"].Bool()};
  // Images of one name and pool count as one disk, even if their lists of monitors are disjoint.
  if (type->source == "rbd" && !disk.id.empty())
    disk.id = (source["pool"].empty() ? "rbd" : source["pool"].String()) + '/' + disk.id;
  return disk;
}

std::vector<KindDefinition> StorageKinds() {
  constexpr const char* kApi = "storage.k8s.io/v1";
  return {
      DefineKind<StorageClass>(kApi, "storageclasses", R"({
          metadata: {creationTimestamp}, provisioner, volumeBindingMode, allowedTopologies,
          annotations: {storageclass.kubernetes.io/is-default-class,
                        storageclass.beta.kubernetes.io/is-default-class}})",
                               DecodeStorageClass),
      DefineKind<PersistentVolumeClaim>("v1", "persistentvolumeclaims", R"({
          metadata: {uid, deletionTimestamp}, status: {phase},
          annotations: {pv.kubernetes.io/bind-completed, volume.kubernetes.io/selected-node,
                        volume.beta.kubernetes.io/storage-class},
          spec: {storageClassName, accessModes, resources, volumeMode, volumeName,
                 volumeAttributesClassName, selector}})",
                                        DecodeVolumeClaim),
      DefineKind<PersistentVolume>("v1", "persistentvolumes", R"({
          metadata: {labels, deletionTimestamp}, status: {phase},
          annotations: {volume.beta.kubernetes.io/storage-class},
          spec: {storageClassName, capacity, accessModes, volumeMode, volumeAttributesClassName,
                 nodeAffinity, claimRef: {namespace, name, uid}, csi: {driver, volumeHandle},
                 awsElasticBlockStore: {volumeID}, gcePersistentDisk: {pdName},
                 azureDisk: {diskName}, cinder: {volumeID}, portworxVolume: {volumeID},
                 vsphereVolume: {volumePath}, iscsi: {iqn}, rbd: {pool, image}}})",
                                   DecodeVolume),
      DefineKind<CsiDriver>(kApi, "csidrivers", "{spec: {attachRequired, storageCapacity}}",
                            DecodeCsiDriver),
      DefineKind<CsiNode>(kApi, "csinodes", "{spec: {drivers: {name, allocatable, topologyKeys}}}",
                          DecodeCsiNode),
      DefineKind<CsiStorageCapacity>(
          kApi, "csistoragecapacities",
          "{storageClassName, nodeTopology, capacity, maximumVolumeSize}", DecodeStorageCapacity),
      DefineKind<VolumeAttachment>(kApi, "volumeattachments",
                                   "{spec: {nodeName, source: {persistentVolumeName}}}",
                                   DecodeAttachment),
  };
}

}  // namespace placement::io
