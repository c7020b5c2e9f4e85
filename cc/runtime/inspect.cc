#include "cc/runtime/inspect.h"

#include <set>

#include "cc/runtime/arguments.h"
#include "cc/runtime/needs.h"
#include "cc/runtime/objects.h"
#include "cc/runtime/parts.h"
#include "cc/runtime/results.h"

namespace mrt {
namespace {

Value ListOf(const std::set<std::string>& names) {
  return Value::NewList({names.begin(), names.end()});
}

Value DescribeParameter(const Parameter& parameter) {
  Value record = MakeRecord({{"name", parameter.name}, {"type", Concat(parameter.type)}});
  Context context;
  if (parameter.default_value)
    record.AsDict().Set("default", Detach(context, Value(*parameter.default_value), false));
  return record;
}

class Survey {
 public:
  Survey(ir::Program& program, OperatorSet& operators) : program_(program), operators_(operators) {
    for (const ir::OperatorUse& use : program.ListedOperators()) {
      int64_t& count = argument_counts_.try_emplace(use.name, use.argument_count).first->second;
      count = std::max(count, use.argument_count);
    }
  }

  Value Functions() {
    std::vector<Value> functions;
    for (const std::string& name : program_.FunctionNames()) {
      std::set<std::string> used;
      Value record = MakeRecord({{"name", name}});
      try {
        Visit(RequireFunction(program_, name), used);
      } catch (const Error& error) {
        Checkpoint();
        record.AsDict().Set("error", error.what());
      }
      for (const std::string& op : used)
        argument_counts_.try_emplace(op, ir::OperatorUse::kAllArguments);
      record.AsDict().Set("operators", ListOf(used));
      functions.push_back(std::move(record));
    }
    return Value::NewList(std::move(functions));
  }

  // These two come after Functions.
  Value Types() const { return ListOf(types_); }

  Value Operators() const {
    std::vector<Value> records;
    for (const auto& [name, count] : argument_counts_) {
      std::vector<Value> types;
      if (const Operator* op =
              operators_.Find(name, static_cast<int>(program_.facts.operator_version))) {
        for (const Parameter& parameter : op->signature.parameters)
          types.emplace_back(Concat(parameter.type));
      }
      records.push_back(MakeRecord({{"name", name},
                                    {"argument_count", count < 0 ? Value() : Value(count)},
                                    {"argument_types", Value::NewList(std::move(types))}}));
    }
    return Value::NewList(std::move(records));
  }

 private:
  void Visit(const ir::Function& function, std::set<std::string>& used) {
    ir::ForEachNode(function.body, [&](const ir::Node& node) {
      if (node.op) used.insert(node.op->name());
      if (node.type) types_.insert(Concat(node.type));
    });
  }

  ir::Program& program_;
  OperatorSet& operators_;
  std::map<std::string, int64_t> argument_counts_;
  std::set<std::string> types_;
};

Value DescribeMethods(ir::Program& program, const std::string& class_name) {
  std::vector<Value> methods;
  for (const std::string& name : program.MethodNames(class_name)) {
    try {
      methods.push_back(DescribeMethod(RequireFunction(program, Concat(class_name, ".", name))));
    } catch (const Error& error) {
      Checkpoint();
      methods.push_back(MakeRecord({{"name", name}, {"error", error.what()}}));
    }
  }
  return Value::NewList(std::move(methods));
}

}  // namespace

Value MakeRecord(std::initializer_list<std::pair<const char*, Value>> fields) {
  Ref<Dict> dict = Make<Dict>();
  for (const auto& [name, value] : fields) dict->Set(name, value);
  return dict;
}

Value DescribeExtraFiles(const std::map<std::string, Bytes>& files) {
  Ref<Dict> dict = Make<Dict>();
  for (const auto& [name, contents] : files) dict->Set(name, std::string(contents.view()));
  return dict;
}

Value DescribeMetadata(const ir::FileFacts& facts) {
  Ref<Dict> dict = Make<Dict>();
  for (const auto& [key, value] : facts.metadata) dict->Set(key, value);
  return dict;
}

std::map<std::string, Bytes> ReadExtraFiles(const Bytes& file, const Limits& limits) {
  for (const FrontEnd* front_end : LinkedParts().front_ends) {
    if (!front_end->read_facts) continue;
    if (const auto facts = front_end->read_facts(file, limits)) return facts->extra_files;
  }
  return {};
}

Value DescribeMethod(const ir::Function& method) {
  std::vector<Value> parameters;
  for (size_t i = 1; i < method.parameters.size(); ++i)
    parameters.push_back(DescribeParameter(method.parameters[i]));
  return MakeRecord({{"name", method.name.substr(method.name.rfind('.') + 1)},
                     {"signature", SignatureText(method)},
                     {"parameters", Value::NewList(std::move(parameters))},
                     {"result", Concat(method.result_type)}});
}

Value Inspect(const Bytes& file, const LoadOptions& options) {
  OperatorSet operators = options.MakeOperatorSet();
  const std::unique_ptr<ir::Program> program = options.Open(file, operators);
  const ir::FileFacts& facts = program->facts;
  const std::string& class_name = program->recipe.root.AsObject().class_name();
  std::set<std::string> classes;
  for (const ir::Recipe::Step& step : program->recipe.steps)
    classes.insert(step.object.AsObject().class_name());
  Missing missing;
  missing.AddAllOf(*program, operators);
  Survey survey(*program, operators);
  return MakeRecord(
      {{"format", facts.format},
       {"size", file.size()},
       {"bytecode_version", facts.bytecode_version == 0 ? Value() : Value(facts.bytecode_version)},
       {"format_version", facts.format_version == 0 ? Value() : Value(facts.format_version)},
       {"operator_version", facts.operator_version},
       {"class", class_name},
       {"methods", DescribeMethods(*program, class_name)},
       {"functions", survey.Functions()},
       {"operators", survey.Operators()},
       {"types", survey.Types()},
       {"classes", ListOf(classes)},
       {"missing_operators", ListOf(missing.operators)},
       {"missing_classes", ListOf(missing.classes)},
       {"extra_files", DescribeExtraFiles(facts.extra_files)},
       {"metadata", DescribeMetadata(facts)},
       {"warnings", Value::NewList({facts.warnings.begin(), facts.warnings.end()})},
       {"graph", facts.graph}});
}

}  // namespace mrt
