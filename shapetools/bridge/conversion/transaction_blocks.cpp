// Converting and inlining blocks.
#include "conversion/transaction.h"

#include "support/queries.h"

namespace shapetools {

static Types typesOf(const Signature &signature) {
  Types types = signature.prepended;
  for (const Signature::Argument &argument : signature.arguments)
    llvm::append_range(types, argument.types);
  llvm::append_range(types, signature.appended);
  return types;
}

static Signature keeping(TypeRange types) {
  Signature signature;
  for (Type type : types)
    signature.arguments.push_back({{type}, {}});
  return signature;
}

/// The driver leaves such a use as it is, and then frees the argument.
void ConversionTransaction::requireNoUseBefore(Value argument,
                                               const Values &replacement) {
  for (Value value : replacement)
    if (Operation *producer = value.getDefiningOp())
      for (Operation *user : argument.getUsers())
        if (user->getBlock() == producer->getBlock() &&
            !comesBefore(producer, user) && !isGone(user))
          throw UsageError("the value that replaces argument ",
                           cast<BlockArgument>(argument).getArgNumber(),
                           " does not dominate its use by ", describe(user));
}

void ConversionTransaction::replaceArgument(Value argument,
                                            const Values &replacement) {
  rewriter.replaceAllUsesWith(argument,
                              ValueRange(resolve(argument, replacement)));
}

Block *ConversionTransaction::convertBlock(Block *block, Signature signature) {
  requireLive(block);
  requireRestructurable(block->getParentOp());
  if (convertedBlocks.contains(block))
    throw UsageError("a block of ", describe(block->getParentOp()),
                     " is converted twice");
  if (signature.arguments.size() != block->getNumArguments())
    throw UsageError("`arguments` has ", signature.arguments.size(),
                     " entries, but the block takes ",
                     listOf(block->getArgumentTypes()));
  for (Type type : typesOf(signature))
    if (type.getContext() != root->getContext())
      throw UsageError("the type ", type, " belongs to another context");

  bool changes = !signature.prepended.empty() || !signature.appended.empty();
  for (auto [old, argument] :
       llvm::zip(block->getArguments(), signature.arguments))
    changes |= argument.types != Types{old.getType()};
  if (!changes)
    return block;

  notifyDriver();
  for (auto [old, argument] :
       llvm::zip(block->getArguments(), signature.arguments)) {
    // Its uses are replaced, and now it is dropped.
    if (auto *earlier = pending.find(old); earlier != pending.end() &&
                                           argument.types.empty() &&
                                           argument.values.empty()) {
      argument.values = std::move(earlier->second);
      pending.erase(earlier);
    }
    requireReplaceable(old);
    requireReplacement(old, argument.values, block);
    requireNoUseBefore(old, argument.values);
    for (Value value : argument.values)
      if (auto sibling = dyn_cast<BlockArgument>(value);
          sibling && sibling.getOwner() == block &&
          signature.arguments[sibling.getArgNumber()].types.empty())
        throw UsageError("argument ", old.getArgNumber(),
                         " is replaced with argument ", sibling.getArgNumber(),
                         ", which goes too");
  }
  Block *result = changeSignature(block, signature);
  convertedBlocks.insert(result);
  return result;
}

Block *ConversionTransaction::changeSignature(Block *block,
                                              const Signature &signature) {
  Types types = typesOf(signature);
  if (!llvm::equal(types, block->getArgumentTypes()))
    return applySignature(block, signature);
  // Upstream takes equal types to mean that nothing changes. So go by way of
  // one argument more.
  Signature longer = signature, shorter = keeping(types);
  longer.appended.push_back(rewriter.getI1Type());
  shorter.arguments.emplace_back();
  return applySignature(applySignature(block, longer), shorter);
}

Block *ConversionTransaction::applySignature(Block *block,
                                             const Signature &signature) {
  TypeConverter::SignatureConversion conversion(block->getNumArguments());
  if (!signature.prepended.empty())
    conversion.addInputs(signature.prepended);
  for (auto [position, argument] : llvm::enumerate(signature.arguments))
    if (!argument.types.empty())
      conversion.addInputs(position, argument.types);
    else if (!argument.values.empty())
      conversion.remapInput(position, argument.values);
  if (!signature.appended.empty())
    conversion.addInputs(signature.appended);

  Block *result;
  edit([&](RewriterBase &) {
    attempt.edited = true;
    Block *doomed = block;
    // With rollback off, the driver frees the block while Python still holds
    // it. So it is given a stand-in, with the uses of what it is to drop.
    if (!undoLog.rollback) {
      doomed = new Block;
      doomed->insertBefore(block);
      doomed->getOperations().splice(doomed->end(), block->getOperations());
      block->replaceAllUsesWith(doomed);
      for (BlockArgument old : block->getArguments()) {
        Value standIn = doomed->addArgument(old.getType(), old.getLoc());
        if (!conversion.getInputMapping(old.getArgNumber()))
          old.replaceAllUsesWith(standIn);
      }
      undoLog.retire(block);
      retiredBlocks.push_back(block);
    }
    result = rewriter.applySignatureConversion(doomed, conversion,
                                               environment.converter);
    undoLog.keepAlive(block);

    for (BlockArgument old : block->getArguments()) {
      Values &values = formerArguments[old];
      if (auto input = conversion.getInputMapping(old.getArgNumber()))
        llvm::append_range(values,
                           input->replacedWithValues()
                               ? ValueRange(input->replacementValues)
                               : ValueRange(result->getArguments().slice(
                                     input->inputNo, input->size)));
    }
    for (Value old : block->getArguments())
      if (!undoLog.rollback && !old.use_empty())
        replaceArgument(old, formerArguments[old]);
  });
  return result;
}

// Not inlineBlockBefore, which is 1:1, and frees `source` with rollback off.
void ConversionTransaction::inlineBlock(Block *source, Block *block,
                                        Operation *anchor, Groups arguments) {
  requireInlinable(source, block);
  if (arguments.size() != source->getNumArguments())
    throw UsageError("the block takes ", listOf(source->getArgumentTypes()),
                     ", but is given ", arguments.size(),
                     " value(s) or list(s) of them");
  for (auto [old, group] : llvm::zip(source->getArguments(), arguments)) {
    requireReplaceable(old);
    requireReplacement(old, group, block);
    if (llvm::any_of(group, [&](Value value) {
          return value.getParentBlock() == source;
        }))
      throw UsageError(
          "an argument of the inlined block is given a value from inside it");
  }

  // Only a signature conversion can drop an argument that is still used.
  if (llvm::is_contained(arguments, Values())) {
    Signature signature = keeping(source->getArgumentTypes());
    for (auto [argument, group] : llvm::zip(signature.arguments, arguments))
      if (group.empty())
        argument.types.clear();
    source = applySignature(source, signature);
    llvm::erase(arguments, Values());
  }
  edit([&](RewriterBase &) {
    attempt.edited = true;
    while (!source->empty())
      rewriter.moveOpBefore(&source->front(), block, positionOf(block, anchor));
  });
  erasedBlocks.insert(source);
  for (auto [old, group] : llvm::zip(source->getArguments(), arguments))
    requireNoUseBefore(old, group);
  edit([&](RewriterBase &) {
    for (auto [old, group] : llvm::zip(source->getArguments(), arguments)) {
      replaceArgument(old, group);
      formerArguments[old] = group;
    }
  });
}

} // namespace shapetools
