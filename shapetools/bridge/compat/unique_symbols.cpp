#include "compat/unique_symbols.h"

#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace shapetools {

static ElfW(Xword) dynamicEntry(const link_map *library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag; ++entry)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/// Whether it is in a segment that is never written, not even by the loader.
static bool isConstant(const Dl_info &library, ElfW(Addr) offset) {
  auto *base = static_cast<const char *>(library.dli_fbase);
  auto *header = reinterpret_cast<const ElfW(Ehdr) *>(base);
  auto *segment = reinterpret_cast<const ElfW(Phdr) *>(base + header->e_phoff);
  for (int left = header->e_phnum; left; --left, ++segment)
    if (segment->p_type == PT_LOAD &&
        offset - segment->p_vaddr < segment->p_memsz)
      return !(segment->p_flags & PF_W);
  return false;
}

void useOwnConstants(const void *address) {
  Dl_info info;
  link_map *library;
  if (!dladdr1(address, &info, reinterpret_cast<void **>(&library),
               RTLD_DL_LINKMAP))
    return;
  auto *symbols =
      reinterpret_cast<const ElfW(Sym) *>(dynamicEntry(library, DT_SYMTAB));
  auto *relocations =
      reinterpret_cast<const ElfW(Rela) *>(dynamicEntry(library, DT_RELA));
  size_t count = dynamicEntry(library, DT_RELASZ) / sizeof *relocations;
  // The first ones refer to no symbol.
  for (size_t at = dynamicEntry(library, DT_RELACOUNT); at < count; ++at) {
    const ElfW(Rela) &relocation = relocations[at];
    const ElfW(Sym) &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (symbol.st_info != ELF64_ST_INFO(STB_GNU_UNIQUE, STT_OBJECT) ||
        !isConstant(info, symbol.st_value))
      continue;
    ElfW(Addr) place = library->l_addr + relocation.r_offset;
    const char *&slot = *reinterpret_cast<const char **>(place);
    auto *own =
        reinterpret_cast<const char *>(library->l_addr + symbol.st_value);
    const char *bound = slot - relocation.r_addend;
    // An equal one stays, since other libraries may compare its address.
    if (bound == own || !std::memcmp(bound, own, symbol.st_size))
      continue;
    ElfW(Addr) page = getpagesize();
    if (mprotect(reinterpret_cast<void *>(place / page * page), page,
                 PROT_READ | PROT_WRITE))
      continue;
    slot = own + relocation.r_addend;
  }
}

} // namespace shapetools
