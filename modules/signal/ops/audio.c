/* TensorFlow's front end for speech: WAV bytes to samples, to a spectrogram, to a mel cepstrum. */
#include "signal/kernels/audio.h"

#include <string.h>

#include "kernels/elementwise/elementwise_op.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "signal/fourier.h"
#include "signal/wav.h"
#include "tensor/box.h"

/* ---- DecodeWav ---- */

/* The attributes give the channels and then the frames; -1 is as many as the file has. */
static tl_code decode_shape(tl_call *call) {
  for (int axis = 0; axis < 2; axis++) {
    int64_t desired = call->attrs[1 - axis].integer;
    if (desired != -1) TL_TRY(tl_set_dim(call, call->out[0], axis, tl_dim_of(desired)));
    tl_set_fresh_dim(call, call->out[0], axis);
  }
  return TL_OK;
}

/* Missing frames are silence, and missing channels repeat the last one. */
static tl_code decode_eval(tl_call *call) {
  tl_wav wav;
  TL_TRY(tl_wav_parse(call->env, tl_box_bytes(*(tl_box **)call->in[0]->data), &wav));
  tl_dim dims[] = {(tl_dim)wav.frames, (tl_dim)wav.channels};
  for (int axis = 0; axis < 2; axis++) {
    if (call->attrs[1 - axis].integer != -1) dims[axis] = call->attrs[1 - axis].integer;
  }
  if (!call->out[0]) TL_TRY(tl_create_output(call, 0, TL_FLOAT32, 2, dims));
  float *out = tl_clear_output(call, 0);
  size_t frames = TL_MIN((size_t)call->out[0]->dims[0], wav.frames);
  size_t channels = (size_t)call->out[0]->dims[1];
  for (size_t frame = 0; frame < frames; frame++) {
    for (size_t channel = 0; channel < channels; channel++) {
      int16_t sample;
      memcpy(&sample, wav.samples + 2 * (frame * wav.channels + TL_MIN(channel, wav.channels - 1)),
             sizeof sample);
      *out++ = (float)sample * (1.0F / 32768);
    }
  }
  *(uint32_t *)call->out[1]->data = wav.sample_rate;
  return TL_OK;
}

/* ---- AudioSpectrogram ---- */

enum { WINDOW_SIZE, STRIDE, MAGNITUDE_SQUARED };
enum { LONGEST_WINDOW = 1 << 30 };

/* The window is padded to a power of two. */
static tl_fft spectrogram_fft(const tl_call *call) {
  size_t length = 2;
  while (length < (size_t)call->attrs[WINDOW_SIZE].integer) length *= 2;
  return (tl_fft){.length = length, .wide = true, .real = true};
}

/* [samples, channels] gives [channels, frames, bins]. */
static tl_code spectrogram_shape(tl_call *call) {
  int64_t window = call->attrs[WINDOW_SIZE].integer;
  int64_t stride = call->attrs[STRIDE].integer;
  if (window < 2 || window > LONGEST_WINDOW || stride < 1 || stride > INT32_MAX) {
    return tl_reject(call, "cannot take windows of %" PRId64 " samples at a stride of %" PRId64,
                     window, stride);
  }
  tl_dim spare = tl_dim_sub(call->in[0]->dims[0], window);
  tl_dim frames = spare < 0 ? 0 : tl_dim_add(tl_dim_div(spare, stride), 1);
  tl_dim bins = (tl_dim)spectrogram_fft(call).length / 2 + 1;
  TL_TRY(tl_set_dim(call, call->out[0], 1, frames));
  return tl_set_dim(call, call->out[0], 2, bins);
}

static tl_code spectrogram_time(tl_call *call, tl_timing *timing) {
  timing->out_axis = 1 - timing->axis;
  if (timing->axis) return TL_OK;
  timing->span = call->attrs[WINDOW_SIZE].integer;
  timing->stride = call->attrs[STRIDE].integer;
  return TL_OK;
}

typedef struct spectrogram_job {
  tl_fourier fourier;
  double *window_roots;
} spectrogram_job;

static void spectrogram_rows(void *job, size_t begin, size_t end, int worker) {
  const tl_fourier *fourier = job;
  const tl_call *call = fourier->call;
  const tl_dim *dims = call->out[0]->dims;
  size_t channels = (size_t)dims[0];
  size_t frames = (size_t)dims[1];
  size_t bins = (size_t)dims[2];
  char *work = tl_fourier_work(fourier, worker);
  double *frame = (double *)(work + fourier->fft.work_bytes);
  double *spectrum = frame + fourier->fft.length;
  memset(frame, 0, fourier->fft.length * sizeof *frame);
  for (size_t row = begin; row < end; row++) {
    size_t first = row % frames * (size_t)call->attrs[STRIDE].integer * channels + row / frames;
    tl_hann_frame(frame, (const float *)call->in[0]->data + first, channels,
                  ((const spectrogram_job *)job)->window_roots,
                  (size_t)call->attrs[WINDOW_SIZE].integer);
    tl_fft_row(&fourier->fft, fourier->tables, spectrum, frame, work);
    tl_magnitudes((float *)call->out[0]->data + row * bins, spectrum, bins,
                  call->attrs[MAGNITUDE_SQUARED].integer);
  }
}

static tl_code spectrogram_eval(tl_call *call) {
  size_t window = (size_t)call->attrs[WINDOW_SIZE].integer;
  spectrogram_job job = {{.fft = spectrogram_fft(call)}};
  job.window_roots = tl_room(call, window, 2 * sizeof(double));
  TL_TRY_ALLOC(job.window_roots);
  tl_unit_roots(job.window_roots, window, window, true);
  return tl_fourier_run(call, &job.fourier, tl_extent(call->out[0], 0, 2),
                        2 * sizeof(double) * ((uint64_t)job.fourier.fft.length + 1),
                        spectrogram_rows);
}

static tl_code spectrogram_prepare(tl_call *call, tl_tensor **prepared) {
  return tl_fourier_prepare(call, spectrogram_fft(call), prepared);
}

/* ---- Mfcc ---- */

enum { UPPER_FREQUENCY, LOWER_FREQUENCY, BAND_COUNT, COEFFICIENT_COUNT };
enum { MOST_BANDS = 1 << 14 };

static tl_code check_rate(const tl_call *call) {
  return tl_require_count(call, 1, "'sample_rate'", 1);
}

static tl_code mfcc_shape(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  int64_t bands = attrs[BAND_COUNT].integer;
  int64_t coefficients = attrs[COEFFICIENT_COUNT].integer;
  double lower = attrs[LOWER_FREQUENCY].real;
  double upper = attrs[UPPER_FREQUENCY].real;
  if (coefficients < 1 || coefficients > bands || bands > MOST_BANDS ||
      !(lower >= 0 && upper > lower)) {
    return tl_reject(call,
                     "cannot take %" PRId64 " coefficients of %" PRId64 " bands from %g to %g Hz",
                     coefficients, bands, lower, upper);
  }
  TL_TRY(check_rate(call));
  TL_TRY(tl_require_size(call, call->in[0], 2, 2));
  return tl_set_dim(call, call->out[0], 2, coefficients);
}

/* Triangular bands, evenly spaced in mels. Bands 0 and `bands` + 1 catch what lies outside. */
typedef struct filterbank {
  size_t first_bin, bin_count;
  uint32_t *lower_bands;
  double *shares;
} filterbank;

static tl_code design_filterbank(tl_call *call, size_t bands, double bin_hz, filterbank *bank) {
  double lower = call->attrs[LOWER_FREQUENCY].real;
  double upper = call->attrs[UPPER_FREQUENCY].real;
  bank->first_bin = (size_t)(1.5 + lower / bin_hz);
  size_t end_bin = (size_t)(upper / bin_hz) + 1;
  bank->first_bin = TL_MIN(bank->first_bin, end_bin);
  size_t count = bank->bin_count = end_bin - bank->first_bin;
  double *mels = bank->shares = tl_room(call, count + 2, sizeof(double));
  bank->lower_bands = tl_room(call, count, sizeof(uint32_t));
  TL_TRY_ALLOC(mels && bank->lower_bands);
  for (size_t i = 0; i < count + 2; i++) {
    double hz = i < count ? (double)(bank->first_bin + i) * bin_hz : i == count ? lower : upper;
    mels[i] = 1 + hz / 700;
  }
  tl_elementwise_unary(TL_PRIMITIVE_LOG, TL_FLOAT64, mels, mels, count + 2);
  double spacing = (mels[count + 1] - mels[count]) / (double)(bands + 1);
  for (size_t i = 0, band = 0; i < count; i++) {
    double place = (mels[i] - mels[count]) / spacing;
    while (band < bands && (double)(band + 1) < place) band++;
    bank->lower_bands[i] = (uint32_t)band;
    bank->shares[i] = (double)(band + 1) - place;
  }
  return TL_OK;
}

static tl_code mfcc_eval(tl_call *call) {
  const double least_energy = 1e-12;
  size_t bands = (size_t)call->attrs[BAND_COUNT].integer;
  size_t coefficients = (size_t)call->out[0]->dims[2];
  size_t bins = (size_t)call->in[0]->dims[2];
  int32_t rate = *(const int32_t *)call->in[1]->data;
  TL_TRY(check_rate(call));
  double bin_hz = 0.5 * rate / (double)(bins - 1);
  float *out = call->out[0]->data;
  /* TensorFlow gives zeros when the bands reach past the last bin. */
  if (call->attrs[UPPER_FREQUENCY].real / bin_hz >= (double)bins) {
    tl_clear_output(call, 0);
    return TL_OK;
  }
  filterbank bank;
  TL_TRY(design_filterbank(call, bands, bin_hz, &bank));
  double *roots = tl_room(call, 9 * bands + 2, sizeof(double));
  TL_TRY_ALLOC(roots);
  double *energies = roots + 8 * bands + 1;
  tl_unit_roots(roots, 4 * bands, 4 * bands, true);
  for (size_t row = 0; row < call->out[0]->size / coefficients; row++) {
    memset(energies - 1, 0, (bands + 2) * sizeof(double));
    tl_add_to_bands(energies - 1, (const float *)call->in[0]->data + row * bins + bank.first_bin,
                    bank.lower_bands, bank.shares, bank.bin_count);
    tl_elementwise_scalar(TL_PRIMITIVE_MAXIMUM, TL_FLOAT64, energies, energies, &least_energy,
                          bands);
    tl_elementwise_unary(TL_PRIMITIVE_LOG, TL_FLOAT64, energies, energies, bands);
    tl_cosine_transform(out + row * coefficients, coefficients, energies, bands, roots);
  }
  return TL_OK;
}

const tl_op_def tl_audio_ops[] = {
    {
        .name = "DecodeWav",
        .inputs = {"contents", {TL_STRING}},
        .outputs = {"audio|sample_rate", {TL_FLOAT32, TL_INT32}},
        .attrs = TL_ATTRS({"desired_channels", TL_ATTR_INT, .optional = true, .number = -1},
                          {"desired_samples", TL_ATTR_INT, .optional = true, .number = -1}),
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "[] -> [?,?] []",
        .shape = decode_shape,
        .eval = decode_eval,
    },
    {
        .name = "AudioSpectrogram",
        .inputs = {"input", {TL_FLOAT32}},
        .outputs = {"spectrogram", {TL_FLOAT32}},
        .attrs = TL_ATTRS({"window_size", TL_ATTR_INT}, {"stride", TL_ATTR_INT},
                          {"magnitude_squared", TL_ATTR_BOOL, .optional = true}),
        .shape_signature = "[?,c] -> [c,?,?]",
        .shape = spectrogram_shape,
        .time = spectrogram_time,
        .eval = spectrogram_eval,
        .prepare = spectrogram_prepare,
    },
    {
        .name = "Mfcc",
        .inputs = {"spectrogram|sample_rate", {TL_FLOAT32, TL_INT32}},
        .outputs = {"output", {TL_FLOAT32}},
        .attrs =
            TL_ATTRS({"upper_frequency_limit", TL_ATTR_FLOAT, .optional = true, .number = 4000},
                     {"lower_frequency_limit", TL_ATTR_FLOAT, .optional = true, .number = 20},
                     {"filterbank_channel_count", TL_ATTR_INT, .optional = true, .number = 40},
                     {"dct_coefficient_count", TL_ATTR_INT, .optional = true, .number = 13}),
        .shape_signature = "[c,f,?] [] -> [c,f,?]",
        .shape = mfcc_shape,
        .time = tl_time_not_last,
        .eval = mfcc_eval,
    },
    {0},
};
