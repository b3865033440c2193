/* What the ops that filter along an axis share. Input 0 is the signal, and input 1 the axis. */
#pragma once

#include "ops/reducing.h"
#include "ops/timing.h"
#include "signal/kernels/fir.h"

#define TL_SIGNAL_TYPE {"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}

/* In the order of the choices. */
typedef enum tl_fir_method { TL_FIR_AUTO, TL_FIR_DIRECT, TL_FIR_FFT } tl_fir_method;

/* For a time rule: refuses all but the signal, and says whether its time is the op's axis. */
tl_code tl_time_filtering(tl_call *call, tl_timing *timing, bool *along);

/* The filter of input 0 into output 0 with the kernel in input 2, but for its `before`. */
tl_fir tl_fir_of(const tl_call *call, size_t up, size_t down);
/* For a `prepare`: lays out the kernel, if it is constant. */
tl_code tl_fir_prepare(const tl_call *call, size_t up, tl_tensor **prepared);
tl_code tl_fir_run(const tl_call *call, tl_fir *fir, tl_fir_method method);
