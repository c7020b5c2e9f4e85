#include "cc/formats/pt2/method.h"

#include "cc/formats/pt2/coverage.h"
#include "cc/formats/pt2/saved.h"

namespace mrt::pt2 {
namespace {

Result Nested(Builder& builder, const Structure& structure, const Vars& leaves) {
  MRT_CHECK(leaves.size() == structure.leaf_count, "the signature has room for ",
            structure.leaf_count, " values, not ", leaves.size());
  std::vector<Type::Kind> kinds;
  for (const Var leaf : leaves) kinds.push_back(builder.KindOf(leaf));
  return {structure.Pack(builder, leaves, kinds), structure.TypeWith(kinds)};
}

bool IsCallers(Json spec) { return spec.Find("user_input") || spec.Find("constant_input"); }

class MethodLowering {
 public:
  MethodLowering(const Surroundings& surroundings, Json program, std::vector<std::string>& warnings)
      : surroundings_(surroundings),
        builder_(surroundings.builder),
        program_(program),
        signature_(program["graph_module"]["signature"]),
        graph_(surroundings, program["graph_module"]["graph"]),
        coverage_(builder_, warnings) {}

  Result Run(const Convention& convention) {
    const std::vector<Json> specs = signature_["input_specs"].Items();
    const uint32_t unit = std::exchange(builder_.location.unit, 0);
    const std::vector<Named> leaves = TakeArguments(specs, convention.arguments);
    Vars inputs;
    for (size_t next = 0; const Json spec : specs)
      inputs.push_back(IsCallers(spec) ? leaves[next++].var : ReadOwnInput(spec));
    builder_.location.unit = unit;
    const Vars outputs = graph_.Lower(inputs);
    builder_.location = {};
    return Nested(builder_, convention.result, StoreState(outputs));
  }

 private:
  // One of the values that the caller gives, as the program declares it.
  struct Declared {
    Type::Kind kind;
    Var constant = ir::kNoVar;
    std::string_view name;
  };

  Declared Declare(Json spec) {
    const auto [role, details] = spec.Choice();
    const Json argument = details[role.Name() == "user_input" ? "arg" : "value"];
    const auto [key, payload] = argument.Choice();
    const std::string_view kind = key.Name();
    if (kind == "as_tensor") return {.kind = Type::kTensor, .name = payload["name"].Name()};
    if (kind == "as_sym_int" || kind == "as_sym_float" || kind == "as_sym_bool") {
      return {.kind = kind == "as_sym_int"     ? Type::kInt
                      : kind == "as_sym_float" ? Type::kFloat
                                               : Type::kBool,
              .name = payload["as_name"].Name()};
    }
    const Var constant = graph_.Read(argument);
    MRT_CHECK(builder_.ConstantOf(constant), "an input is of the kind ", kind);
    return {builder_.KindOf(constant), constant};
  }

  // A parameter that was fixed at export has that value as its default.
  std::vector<Named> TakeArguments(const std::vector<Json>& specs, const Structure& arguments) {
    std::vector<Declared> declared;
    std::vector<Type::Kind> kinds;
    for (const Json spec : specs) {
      if (IsCallers(spec)) kinds.push_back(declared.emplace_back(Declare(spec)).kind);
    }
    MRT_CHECK(declared.size() == arguments.leaf_count, "the signature has ", arguments.leaf_count,
              " values for a graph that takes ", declared.size());
    std::vector<Named> leaves(declared.size());
    for (size_t i = 0; i < arguments.children.size(); ++i) {
      const Structure& argument = arguments.children[i];
      Parameter parameter{arguments.keys[i].AsString(), argument.TypeWith(kinds)};
      if (argument.kind == Structure::kLeaf && declared[argument.first_leaf].constant != ir::kNoVar)
        parameter.default_value = *builder_.ConstantOf(declared[argument.first_leaf].constant);
      argument.Unpack(builder_, {builder_.AddParameter(parameter), parameter.name}, leaves);
    }
    CheckArguments(declared, arguments, leaves);
    return leaves;
  }

  void CheckArguments(const std::vector<Declared>& declared, const Structure& arguments,
                      std::vector<Named>& leaves) {
    const Json::Index ints = program_["graph_module"]["graph"]["sym_int_values"].Indexed();
    for (size_t i = 0; i < leaves.size(); ++i) {
      const auto& [kind, constant, name] = declared[i];
      if (constant != ir::kNoVar) {
        coverage_.ExpectConstant(leaves[i], constant);
        leaves[i].var = constant;
      } else if (kind == Type::kTensor) {
        leaves[i].var = coverage_.ExpectTensor(leaves[i], graph_.DescribeTensor(name));
        arguments_[name] = leaves[i].var;
      } else if (kind == Type::kInt) {
        coverage_.ExpectInt(leaves[i], Lookup(ints, name));
      } else {
        coverage_.ExpectKind(leaves[i], kind);
      }
    }
    coverage_.CheckSizes(program_["range_constraints"]);
    const std::optional<Json> guards = program_.Find("guards_code");
    for (const Json guard : guards ? guards->Items() : std::vector<Json>())
      coverage_.CheckGuard(guard.Text(), arguments, leaves);
  }

  Var ReadOwnInput(Json spec) {
    const auto [key, details] = spec.Choice();
    const std::string_view role = key.Name();
    if (role == "token") return builder_.Constant({});
    MRT_REQUIRE(role == "parameter" || role == "buffer" || role == "tensor_constant", kUnsupported,
                "the program has an input of the kind ", role,
                ". mrt reads tensors and numbers, and no objects of Python or C++ classes");
    return surroundings_.ReadWeight(details[Concat(role, "_name")].Text());
  }

  // Returns the outputs that are the caller's.
  Vars StoreState(const Vars& outputs) {
    const std::vector<Json> specs = signature_["output_specs"].Items();
    MRT_CHECK(specs.size() == outputs.size(), "the signature has ", specs.size(),
              " outputs, and the graph ", outputs.size());
    Vars results;
    for (size_t i = 0; i < specs.size(); ++i) {
      const auto [key, details] = specs[i].Choice();
      if (key.Name() == "user_output") {
        results.push_back(outputs[i]);
      } else if (key.Name() != "token") {
        builder_.Call("aten::copy_", {Mutated(key.Name(), details), outputs[i]});
      }
    }
    return results;
  }

  Var Mutated(std::string_view role, Json details) {
    if (role == "buffer_mutation") return surroundings_.ReadWeight(details["buffer_name"].Text());
    if (role == "parameter_mutation")
      return surroundings_.ReadWeight(details["parameter_name"].Text());
    MRT_REQUIRE(role == "user_input_mutation", kUnsupported,
                "the program has an output of the kind ", role,
                ", and mrt only infers. Export the model without its backward pass");
    const auto found = arguments_.find(details["user_input_name"].Name());
    MRT_CHECK(found != arguments_.end(), "the program writes an argument that it does not take");
    return found->second;
  }

  const Surroundings& surroundings_;
  Builder& builder_;
  const Json program_;
  const Json signature_;
  Graph graph_;
  Coverage coverage_;
  std::map<std::string_view, Var> arguments_;  // The tensors, by the graph's names for them.
};

}  // namespace

Result LowerMethod(const Surroundings& surroundings, Json program, const Convention& convention,
                   std::vector<std::string>& warnings) {
  return MethodLowering(surroundings, program, warnings).Run(convention);
}

Result ListSamples(Builder& builder, const Bytes& record, const Convention& convention) {
  std::vector<Value> values;
  convention.sample.Flatten(ReadSaved(record), values);
  Vars leaves;
  for (const Value& value : values) leaves.push_back(builder.Constant(value));
  const Result arguments = Nested(builder, convention.arguments, leaves);
  const TypeRef type = Type::Of(Type::kList, {arguments.type});
  return {builder.Make(ir::Node::kNewList, {arguments.var}, type), type};
}

}  // namespace mrt::pt2
