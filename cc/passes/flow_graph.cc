#include "cc/passes/flow_graph.h"

namespace mrt::passes {

void FlowGraph::Connect(ir::Var target, ir::Var source) {
  sources_[target].push_back(source);
  targets_[source].push_back(target);
}

void FlowGraph::ConnectBlocks(const ir::Node& node) {
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.kind == ir::Node::kIf) {
      for (const ir::Block& branch : node.blocks) Connect(node.outputs[i], branch.results[i]);
      continue;
    }
    const ir::Block& body = node.blocks[0];
    for (const ir::Var carried : {node.outputs[i], body.parameters[1 + i]}) {
      Connect(carried, node.inputs[2 + i]);
      Connect(carried, body.results[1 + i]);
    }
  }
}

void FlowGraph::Spread(const std::vector<ir::Vars>& edges, Marks& marks) {
  std::vector<ir::Var> pending;
  for (ir::Var vertex = 0; vertex < marks.size(); ++vertex) {
    if (marks[vertex] != 0) pending.push_back(vertex);
  }
  while (!pending.empty()) {
    const ir::Var vertex = pending.back();
    pending.pop_back();
    for (const ir::Var next : edges[vertex]) {
      if ((marks[next] | marks[vertex]) == marks[next]) continue;
      marks[next] |= marks[vertex];
      pending.push_back(next);
    }
  }
}

}  // namespace mrt::passes
