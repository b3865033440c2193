// The tests of TF.js that do not pass, by the row of docs/tfjs.md that says why. `line` is that row's
// first cell. `tests` match full names, and every test that they match must fail. `lacks` match the
// name of a function that a test called and Tensorlet does not have.

/** These files test no op, and are not loaded. */
export const INTERNALS = {
  line: '`tf.util`, `tf.backend_util` and the like; `tf.op`, `cosineWindow`, `enclosingPowerOfTwo`',
  files: [
    'axis_util',
    'broadcast_util',
    'concat_util',
    'conv_util',
    'dropout_util',
    'operation',
    'reduce_util',
    'slice_util',
  ].map((name) => `${name}_test.js`),
};

export const EXCLUSIONS = [
  {
    line: 'A gradient with respect to integers, bools or strings',
    tests: [
      /^(div|mul) > gradient: .*int32/,
      /^pow > gradient(s: Scalar \^ Scalar| with clones|s: Tensor \^ Tensor| wrt exponent with negative base)$/,
      /^clone > gradient: (1D string works with float32 dy|2D int32|4D bool)$/,
      /^oneHot > (has gradient|gradient .*)$/,
      /^where > (\dD gradient|gradient with clones)$/,
    ],
  },
  {
    line: 'The gradient of `max` and `min` at a tie',
    tests: [/^(max|min) > ... gradient: .*ties/],
  },
  { line: 'The gradient of `selu` at 0', tests: [/^selu > gradients: Tensor[12]D$/] },
  {
    line: 'The gradients of `mirrorPad`, and of `avgPool` with explicit padding',
    tests: [/^mirrorPad > grad(ient with clones)?$/, /^avgPool > gradient .* p=explicit$/],
  },
  {
    line: 'The gradient of a dilated `depthwiseConv2d`',
    tests: [/^depthwiseConv2d gradients > throws error on dilations > 1$/],
  },
  {
    line: 'The tensor given to `grad`, when its function reaches it through a closure',
    tests: [/^slice2d > grad$/],
  },
  { line: 'Variables and optimizers', lacks: ['variable'] },
  { line: 'Ragged tensors', lacks: [/^ragged/] },
  {
    line: '`linalg.qr`',
    tests: [/^qr > (1x1|2x2|2x2x2|2x1x2x2|3x3|3x3, zero on diagonal|2x3, .*)$/],
  },
  { line: '`tf.browser.fromPixels`, `toPixels`', lacks: [/^browser\./] },
  {
    line: 'A value that the dtype cannot hold',
    tests: [
      /^(fused )?conv2d > throws when filter is int32$/,
      /^(equal|notEqual|greater|greaterEqual|less|lessEqual) > upcasts when dtypes dont match$/,
      /^rand > should return a random \dD int32 array$/,
    ],
  },
  {
    line: 'Integers or bools where floats are wanted; floats that are whole, or numbers, where indices or bools are',
    tests: [
      /^(ceil|cos|cosh|elu|floor|log|rsqrt|sigmoid|sin|sqrt|tan) > throws for int32 tensor$/,
      'tanh > throws for string tensor (again)',
      'softmax > throws when passed an int32 tensor',
      /^(all|any) > throws when dtype is not boolean$/,
      'where > Invalid condition type',
      'whereAsync > throws error if condition is not of type bool',
      /^(bincount|denseBincount) > throws error for non int x tensor/,
      'sparseToDense > should throw error when indices are not int32',
      'avgPool3d > throws when input dtype is not float32',
      'avgPool > input int32 throws error',
      'depthToSpace > throws for int32 input',
      'dropout > throws when x.dtype != float32',
      'flipLeftRight > throws when input is int32',
      /^nonMaxSuppression > .* > throws when (boxes|scores) is int32$/,
      /^image.transform > throws when (input|transforms) is int32/,
    ],
  },
  {
    line: 'Convolutions of integers',
    tests: [
      /^(fused )?conv2d > throws when input is int32$/,
      /^(fused )?depthwiseConv2D > throws when (input|filter) is int32$/,
    ],
  },
  {
    line: 'Mixed dtypes',
    tests: [
      'addN > errors if arguments not of same dtype',
      'stack > non matching dtypes throws error',
      'setdiff1dAsync > should throw if x and y dtype mismatch',
      'sparseToDense > should throw exception if default value does not match dtype',
    ],
  },
  { line: 'Arithmetic on bools', tests: [/^(maximum|minimum) > bool and bool$/] },
  {
    line: '`div` and `divNoNan` of integers',
    tests: [/^div > integer division/, 'div > upcasts when dtypes dont match'],
  },
  {
    line: '`mean`, `moments`, `logSumExp`, `sparseSegmentMean` of integers',
    tests: ['sparseSegmentMean > integer data'],
  },
  {
    line: 'NaN in `max`, `maximum`, `clipByValue`, `sign`, pooling',
    tests: [
      /^(argmax|argmin|maxPool|maxPool3d|maxPoolWithArgmax) > .*ignores NaNs$/,
      /^sign > (basic|does not propagate NaNs|accepts a tensor-like object)$/,
    ],
  },
  { line: '`exp` and the like', tests: ['exp > int32'] },
  { line: '`softmax`, `logSoftmax`', tests: [/^(softmax|logSoftmax) > 2D, \w+=0 throws error$/] },
  {
    line: 'Strides together with dilations; `einsum` of three operands or a repeated label; `norm` of any order; one class in `oneHot` and `multinomial`',
    tests: [
      /^conv[12]d > throws when both stride and dilation are greater than 1$/,
      'einsum > 2d matrix calculate trace: duplicate axes not implemented yet',
      'einsum > more than two input tensors throws error',
      /^norm > (vector >2-norm|matrix other norm) to throw error$/,
      'oneHot > Depth 1 throws error',
      'multinomial > Flip a single-sided coin throws error',
    ],
  },
  {
    line: 'One image or pixel in place of a batch; a pointwise filter larger than 1 by 1',
    tests: [
      'maxPoolWithArgmax > throws when x is not rank 4',
      "RGBToGrayscale > should throw an error because of image's rank is less than 2",
      'separableConv2d > Incorrect point filter 1st dimension raises error',
    ],
  },
  {
    line: '`slice2d`, `concat1d`, `reverse3d`, `pad2d`, `batchNorm4d` and the like',
    tests: [/^reverse\dd > throws error with invalid input$/],
  },
  {
    line: 'Pooling that rounds up',
    tests: [
      /^(avg|max)Pool > x=\[2,2,3\] f=\[2,2\] s=3 p=1 dimRoundingMode=(round|ceil)$/,
      /^pool > (avg|max) x=\[3,3,1\] f=\[3,3\] s=3 d=1 p=explicit dimRoundingMode=ceil$/,
    ],
  },
  {
    line: 'Pooling with a pad as large as the window',
    tests: [
      'avgPool3d > x=[1,1,1,1,1] f=[2,2,2] s=1 p=2',
      /^(avg|max)Pool > x=\[2,2,3\] f=\[1,1\] s=2 p=1 dimRoundingMode=floor$/,
      /^pool > (avg|max) x=\[2,2,3\] f=\[1,1\] s=2 p=1 fractional outputs default rounding$/,
    ],
  },
  {
    line: 'A window far longer than the input; a step of 0; a negative size; padded channels; an `outputShape` that does not fit; random bools',
    tests: [
      'avgPool3d > x=[1,1,1,1,1] f=[1,1,3] s=1 p=valid',
      'frame > Zero frame step',
      'broadcastArgs > ([1,6,-1], [3,1,1,1]) -> [3,1,6,-1]',
      'depthwiseConv2D > input=1x5x5x1,f=3,s=1,d=2,p=explicit,chMul=1',
      'conv2dTranspose > input=8x8x8,output=4x4x8,f=8,s=1,inDepth=8,p=same vec4',
      /^randomUniform > should return a random \dD bool array$/,
    ],
  },
  {
    // It wants a mean within 1.4 standard errors, which its own seed happens to give.
    line: 'Seeded random numbers',
    tests: ['randomNormal > should return a float32 2D of random normal values'],
  },
  {
    // These compare the wording themselves.
    line: 'Errors',
    tests: [
      /^booleanMaskAsync > should throw if /,
      /^inTopKAsync > throws when (predictions_rank|prediction.rank|k > size)/,
      /^setdiff1dAsync > should throw if [xy] is not 1d$/,
    ],
  },
];
