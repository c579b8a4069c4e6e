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

void useOwnStringTables(const void *address) {
  Dl_info info;
  link_map *library;
  if (!dladdr1(address, &info, reinterpret_cast<void **>(&library),
               RTLD_DL_LINKMAP))
    return;
  auto *symbols =
      reinterpret_cast<const ElfW(Sym) *>(dynamicEntry(library, DT_SYMTAB));
  auto *names =
      reinterpret_cast<const char *>(dynamicEntry(library, DT_STRTAB));
  auto *relocations =
      reinterpret_cast<const ElfW(Rela) *>(dynamicEntry(library, DT_RELA));
  size_t count = dynamicEntry(library, DT_RELASZ) / sizeof *relocations;
  // The first ones refer to no symbol.
  for (size_t at = dynamicEntry(library, DT_RELACOUNT); at < count; ++at) {
    const ElfW(Rela) &relocation = relocations[at];
    const ElfW(Sym) &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (symbol.st_info != ELF64_ST_INFO(STB_GNU_UNIQUE, STT_OBJECT) ||
        !std::strstr(names + symbol.st_name, "TableStorage"))
      continue;
    ElfW(Addr) place = library->l_addr + relocation.r_offset;
    auto &slot = *reinterpret_cast<ElfW(Addr) *>(place);
    ElfW(Addr) own = library->l_addr + symbol.st_value + relocation.r_addend;
    ElfW(Addr) page = getpagesize();
    if (slot != own && !mprotect(reinterpret_cast<void *>(place / page * page),
                                 page, PROT_READ | PROT_WRITE))
      slot = own;
  }
}

} // namespace shapetools
