#include <algorithm>
#include <map>
#include <set>

#include "cc/passes/aliases.h"
#include "cc/passes/builder.h"
#include "cc/passes/packed.h"

namespace mrt::passes {
namespace {

using ir::kNoVar;
using ir::Node;
using ir::Var;

// Works on one block. The widest join of a part decides where it lies, and joins of neighbours
// there, as in a dense block, are views too.
class Joiner {
 public:
  Joiner(const Environment& environment, ir::Function& function, const Aliases& aliases,
         ir::Block& block)
      : environment_(environment),
        function_(function),
        facts_(function, environment.mutability),
        aliases_(aliases),
        block_(block) {
    for (Node& node : block.nodes) {
      if (node.outputs.size() == 1) definitions_[node.outputs[0]] = &node;
    }
  }

  void Run() {
    std::vector<ir::Vars> parts(block_.nodes.size());
    for (size_t at = parts.size(); at-- > 0;) Plan(parts[at] = PartsOf(block_.nodes[at]));
    for (size_t at = 0; Node & node : std::exchange(block_.nodes, {})) {
      Builder builder(environment_, function_, facts_, node.location);
      if (const ir::Vars& own = parts[at++]; AreNeighbours(own)) {
        Join(builder, own, node);
      } else if (CanPlace(node) && seats_.contains(node.outputs[0])) {
        Place(builder, node);
      }
      std::ranges::move(builder.nodes, std::back_inserter(block_.nodes));
      block_.nodes.push_back(std::move(node));
    }
  }

 private:
  struct Room {
    int64_t channels = 0;
    Var image = kNoVar;  // Until its first convolution has been met.
  };
  struct Seat {
    size_t room;
    int64_t first;
    Var occupant = kNoVar;  // The part, once it lies there.
  };

  int64_t ChannelsOf(Var image) const { return function_.facts(image).size(1); }

  bool IsPrivate(Var var) const { return !aliases_.MayChange(var) && !aliases_.Escapes(var); }

  bool CanPlace(const Node& node) const {
    if (!packed::IsConvolution(node) || !packed::HasFreeLayout(function_, node)) return false;
    const Value& layer = *function_.constant(node.inputs[packed::kWeights]);
    return function_.facts(node.outputs[0]).rank == packed::WeightOf(environment_, layer).rank() &&
           IsPrivate(node.outputs[0]);
  }

  // Empty unless the node joins images along their channels, and nothing can tell where they lie.
  ir::Vars PartsOf(const Node& node) const {
    if (!node.Is("aten::cat")) return {};
    const Var result = node.outputs[0];
    const auto list = definitions_.find(node.inputs[0]);
    const Size rank = function_.facts(result).rank, dim = facts_.Of(node.inputs[1]).value;
    if (list == definitions_.end() || list->second->kind != Node::kNewList || rank < 3 ||
        (dim != 1 && dim != 1 - rank) || !function_.variables[result].any_layout ||
        !IsPrivate(result) || aliases_.MayChange(node.inputs[0]))
      return {};
    const ir::Vars& parts = list->second->inputs;
    const auto suits = [&](Var part) {
      return function_.facts(part).rank == rank && ChannelsOf(part) > 0 &&
             ChannelsOf(part) <= INT32_MAX && !aliases_.MayChange(part);
    };
    return std::ranges::all_of(parts, suits) ? parts : ir::Vars();
  }

  void Plan(const ir::Vars& parts) {
    const auto is_placeable = [&](Var part) {
      return definitions_.contains(part) && CanPlace(*definitions_.at(part));
    };
    if (parts.size() < 2 || std::set(parts.begin(), parts.end()).size() < parts.size() ||
        std::ranges::none_of(parts, is_placeable) ||
        std::ranges::any_of(parts, [&](Var part) { return seats_.contains(part); }))
      return;
    Room room;
    for (const Var part : parts) {
      seats_[part] = {rooms_.size(), room.channels};
      room.channels += ChannelsOf(part);
    }
    rooms_.push_back(room);
  }

  bool AreNeighbours(const ir::Vars& parts) const {
    if (parts.empty() || !seats_.contains(parts[0])) return false;
    Seat next = seats_.at(parts[0]);
    for (const Var part : parts) {
      const auto seat = seats_.find(part);
      if (seat == seats_.end() || seat->second.room != next.room ||
          seat->second.first != next.first)
        return false;
      next.first += ChannelsOf(part);
    }
    return rooms_[next.room].image != kNoVar;
  }

  Var ViewFrom(Builder& builder, const Seat& seat, int64_t channels) const {
    return builder.Call("aten::narrow",
                        {Term::Of(rooms_[seat.room].image), 1, seat.first, channels});
  }

  void Place(Builder& builder, Node& convolution) {
    Seat& seat = seats_.at(convolution.outputs[0]);
    Room& room = rooms_[seat.room];
    if (room.image == kNoVar) {
      if (convolution.Is(packed::kGated)) return;  // Either of its factors may be the image.
      ir::Vars inputs = {convolution.inputs[packed::kInput], builder.Place(room.channels)};
      for (size_t i = packed::kEarlierLayers; i < convolution.inputs.size();
           i += packed::kInputsPerLayer)
        inputs.push_back(convolution.inputs[i]);
      inputs.push_back(convolution.inputs[packed::kWeights]);
      builder.nodes.push_back(function_.MakeCall(*environment_.operators.Find("mrt::room"), inputs,
                                                 convolution.location));
      room.image = builder.nodes.back().outputs[0];
    }
    convolution.inputs[packed::kLayout] =
        ViewFrom(builder, seat, ChannelsOf(convolution.outputs[0]));
    seat.occupant = convolution.outputs[0];
  }

  void Join(Builder& builder, const ir::Vars& parts, Node& cat) {
    ir::Vars occupants;
    int64_t channels = 0;
    for (const Var part : parts) {
      Seat& seat = seats_.at(part);
      if (seat.occupant == kNoVar)
        seat.occupant = builder.Call("mrt::move_into",
                                     ir::Vars{part, ViewFrom(builder, seat, ChannelsOf(part))});
      occupants.push_back(seat.occupant);
      channels += ChannelsOf(part);
    }
    cat.inputs = {builder.List(occupants), ViewFrom(builder, seats_.at(parts[0]), channels)};
    cat.op = environment_.operators.Find("mrt::join");
  }

  const Environment& environment_;
  ir::Function& function_;
  Inference facts_;
  const Aliases& aliases_;
  ir::Block& block_;
  std::map<Var, const Node*> definitions_;
  std::vector<Room> rooms_;
  std::map<Var, Seat> seats_;
};

}  // namespace

void JoinInPlace(const Environment& environment, ir::Function& function) {
  for (const char* name : {"mrt::room", "mrt::move_into", "mrt::join", "aten::narrow"}) {
    if (!environment.operators.FindImplemented(name)) return;
  }
  std::optional<Aliases> aliases;
  ir::ForEachBlock(function.body, [&](ir::Block& block) {
    if (std::ranges::none_of(block.nodes, [](const Node& node) { return node.Is("aten::cat"); }) ||
        std::ranges::none_of(block.nodes, packed::IsConvolution))
      return;
    if (!aliases) aliases.emplace(function, environment.mutability);
    Joiner(environment, function, *aliases, block).Run();
  });
  if (aliases) RemoveDeadCode(function);
}

}  // namespace mrt::passes
