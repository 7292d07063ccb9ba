#pragma once

#include "portbench/portable/backend/cuda/pool_setup.hpp"

// Device code is not linked across files, so each file has a copy of the default pool's handle, and
// the host keeps them all alike.
namespace portbench::detail {

static __constant__ Superblocks default_pool_copy;
[[maybe_unused]] static const bool default_pool_is_known =
    add_default_pool_copy(&default_pool_copy);

}  // namespace portbench::detail
