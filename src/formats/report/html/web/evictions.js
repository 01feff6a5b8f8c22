// What must leave its node before the placed workloads fit.
import { text } from "./data.js";
import { section, span } from "./dom.js";
import { pagedTable } from "./table.js";

/** @import {Scenario} from "./data.js" */

/** @param {Scenario} scenario */
export function evictionsSection({ outcomes }) {
  const rows = outcomes.flatMap(({ name, extras }) =>
    (extras.victims ?? []).map(([cluster, node, victim, waiting]) => ({
      victim: text(victim),
      waiting: waiting === 1,
      cluster: text(cluster),
      node: text(node),
      preemptor: name,
    })),
  );
  if (rows.length === 0) return undefined;
  const table = pagedTable({
    label: "victims",
    rows,
    pageSize: 10,
    columns: [
      {
        heading: "Victim",
        cell: (row) => span("", row.victim, " ", row.waiting && span("remark", "waiting workload")),
        key: (row) => row.victim,
      },
      { heading: "Cluster", cell: (row) => row.cluster, key: (row) => row.cluster },
      { heading: "Node", cell: (row) => row.node, key: (row) => row.node },
      { heading: "Makes room for", cell: (row) => row.preemptor, key: (row) => row.preemptor },
    ],
  });
  const lead = "These have a lower priority and must leave first. They are not placed again here.";
  return section("evictions", "What is evicted", lead, table);
}
