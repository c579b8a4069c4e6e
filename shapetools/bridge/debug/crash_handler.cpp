#include "debug/crash_handler.h"

#include <unistd.h>

namespace shapetools {
namespace {

constexpr int fatalSignals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};
struct sigaction displaced[NSIG];
int armed = 0;

// Nothing here may allocate: the heap may be what broke.
void say(std::initializer_list<StringRef> parts) {
  for (StringRef part : parts)
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      return;
}

void sayActivities(StringRef verb) {
  for (auto *at = Activity::current; at; at = at->outer, verb = "called") {
    say({"shapetools: ", verb, " in ", at->kind, " '", at->name, "' (",
         at->origin.empty() ? "upstream's C++" : at->origin, ") on '",
         at->opName.getStringRef(), "'"});
    if (auto file = dyn_cast<FileLineColLoc>(at->location)) {
      char numbers[32];
      snprintf(numbers, sizeof numbers, ":%u:%u", file.getLine(),
               file.getColumn());
      say({" at ", file.getFilename().getValue(), numbers});
    }
    say({"\n"});
  }
}

void onFatalSignal(int number) {
  sigaction(number, &displaced[number], nullptr);
  sayActivities("died");
  raise(number);
}

void onInterrupt(int number) {
  for (auto *at = Activity::current; at; at = at->outer)
    if (!at->origin.empty())
      return displaced[number].sa_handler(number);
  sayActivities("interrupted");
  _exit(128 + number);
}

void install(int number, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  sigaction(number, &action, &displaced[number]);
}

} // namespace

void armCrashHandler() {
  if (armed++ == 0)
    for (int number : fatalSignals)
      install(number, onFatalSignal);
}

void disarmCrashHandler() {
  if (--armed == 0)
    for (int number : fatalSignals)
      sigaction(number, &displaced[number], nullptr);
}

void exitOnInterruptOutsidePython() {
  install(SIGINT, onInterrupt);
  auto *python = displaced[SIGINT].sa_handler;
  if (python == SIG_IGN || python == SIG_DFL)
    sigaction(SIGINT, &displaced[SIGINT], nullptr);
}

} // namespace shapetools
