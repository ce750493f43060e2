// How the C++ API reaches the library. It is not part of the API.
//
// A typed function of the API turns its arguments into the C ABI's, and calls an entry point. With armlet::compiled,
// that is the C function itself, so the library exports nothing else. Header-only, it is the function of the same name
// and arguments in detail::entry, which the C function would call. A typed entry point is a template on the element
// type whose kernels it needs, so a program holds only the kernels that it can call.
#pragma once

#include "namespace.hpp"

#if ARMLET_BIT(ARMLET_COMPILED)
#define ARMLET_ENTRY(name) armlet_##name
#define ARMLET_TYPED_ENTRY(name, T) armlet_##name
#else
#define ARMLET_ENTRY(name) detail::entry::name
#define ARMLET_TYPED_ENTRY(name, T) detail::entry::name<T>  // NOLINT(bugprone-macro-parentheses)
#endif
