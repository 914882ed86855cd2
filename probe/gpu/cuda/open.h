#pragma once

#include "gpu/gpu.h"

void cuda_open(struct gpu *gpu);
