"""Networks in the manner of well-known vision, audio and text models, for exports.py."""
from dataclasses import dataclass, field
from typing import Callable

import torch
import torch.nn.functional as F
from torch import nn


@dataclass
class Network:
    make: Callable
    inputs: Callable
    dynamic: dict = field(default_factory=dict)
    opsets: tuple = (11, 17)
    dynamo_opset: int = 18
    quantises: bool = False
    time: int | None = None  # the axis along which it streams


NETWORKS = {}


def network(*shapes, **options):
    """An input is a shape, or a function that makes one."""
    def register(make):
        inputs = lambda: [it() if callable(it) else torch.randn(it) for it in shapes]
        NETWORKS[make.__name__.lower()] = Network(make, inputs, **options)
        return make
    return register


def conv(inputs, outputs, size=3, stride=1, groups=1, activation=nn.ReLU):
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
                         nn.BatchNorm2d(outputs), activation())


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class Gate(nn.Sequential):
    def forward(self, x):
        return x * super().forward(x)


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


IMAGES = {0: "batch", 2: "height", 3: "width"}
TOKENS = {0: "batch", 1: "tokens"}


@network((1, 3, 96, 96), dynamic={0: "batch"}, opsets=(7, 13), quantises=True)
def resnet():
    block = lambda c: nn.Sequential(Residual(conv(c, c), conv(c, c, activation=nn.Identity)), nn.ReLU())
    return nn.Sequential(conv(3, 32, 7, 2), nn.MaxPool2d(3, 2, 1), block(32), conv(32, 64, 3, 2), block(64),
                         nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 10), nn.Softmax(1))


@network((1, 3, 128, 128), dynamic=IMAGES, quantises=True)
def mobilenet_v3():
    excite = lambda c: Gate(nn.AdaptiveAvgPool2d(1), nn.Conv2d(c, 16, 1), nn.ReLU(), nn.Conv2d(16, c, 1), nn.Hardsigmoid())
    block = lambda c, e: Residual(conv(c, e, 1, activation=nn.Hardswish), conv(e, e, 5, groups=e, activation=nn.Hardswish),
                                  excite(e), conv(e, c, 1, activation=nn.Identity))
    return nn.Sequential(conv(3, 16, 3, 2, activation=nn.Hardswish), conv(16, 24, 3, 2), block(24, 72), block(24, 96))


@network((1, 3, 128, 128), dynamic={0: "batch"})
class ShuffleNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(conv(3, 48, 3, 2), nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False))
        self.units = nn.ModuleList(nn.Sequential(conv(24, 24, 1), conv(24, 24, groups=24), conv(24, 24, 1, groups=3)) for _ in range(3))

    def forward(self, x):
        x = self.stem(x)
        for unit in self.units:
            kept, changed = x.chunk(2, 1)
            x = torch.cat([kept, unit(changed)], 1)
            n, c, h, w = x.shape
            x = x.view(n, 2, c // 2, h, w).transpose(1, 2).reshape(n, c, h, w)
        return x.mean([2, 3])


@network((1, 3, 128, 128), dynamic=IMAGES, quantises=True)
class Yolo(nn.Module):
    def __init__(self):
        super().__init__()
        silu = lambda *args: conv(*args, activation=nn.SiLU)
        self.fine, self.coarse = nn.Sequential(silu(3, 16, 3, 2), silu(16, 32, 3, 2)), silu(32, 32, 3, 2)
        self.pooled, self.head, self.expectation = silu(96, 32, 1), nn.Conv2d(64, 40, 1), nn.Conv2d(8, 1, 1)

    def forward(self, x):
        fine = self.fine(x)
        x = self.coarse(fine)
        x = self.pooled(torch.cat([x, F.max_pool2d(x, 5, 1, 2), F.max_pool2d(x, 9, 1, 4)], 1))
        x = self.head(torch.cat([F.interpolate(x, scale_factor=2.0), fine], 1)).flatten(2)
        boxes, classes = x.split([32, 8], 1)
        boxes = self.expectation(boxes.view(x.shape[0], 4, 8, -1).transpose(2, 1).softmax(1))
        return torch.cat([boxes.flatten(1, 2), classes.sigmoid()], 1)


@network((1, 3, 60, 76), dynamic=IMAGES, opsets=(11, 18))
class Unet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Sequential(nn.ReflectionPad2d(1), nn.Conv2d(3, 16, 3), nn.InstanceNorm2d(16, affine=True), nn.LeakyReLU(0.1))
        self.down = nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(16, 32, 3, padding=2, dilation=2), nn.GroupNorm(4, 32), nn.SiLU())
        self.up = nn.ConvTranspose2d(32, 16, 3, 2, 1, 1)
        self.last = nn.Sequential(nn.Conv2d(80, 12, 3, padding=1), nn.PixelShuffle(2), nn.ReplicationPad2d(1))

    def forward(self, x):
        skip = self.first(x)
        x = self.down(skip)
        wide = F.interpolate(x, size=skip.shape[2:], mode="bilinear")
        pooled = F.interpolate(F.avg_pool2d(skip, 3, 2, 1), size=skip.shape[2:], mode="bilinear", align_corners=True)
        x = self.last(torch.cat([skip, self.up(x), wide, pooled], 1))
        return F.interpolate(x, scale_factor=0.7, mode="bicubic"), x.argmax(1)


@network((1, 3, 96, 96), dynamic={0: "batch"}, opsets=(14, 20), dynamo_opset=23, quantises=True)
class Vit(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(3, 96, 8, 8)
        self.token, self.places = nn.Parameter(torch.randn(1, 1, 96)), nn.Parameter(torch.randn(1, 145, 96))
        self.layers = nn.Sequential(*[nn.TransformerEncoderLayer(96, 3, 384, 0, "gelu", batch_first=True, norm_first=True) for _ in range(2)])

    def forward(self, x):
        x = self.patches(x).flatten(2).transpose(1, 2)
        return self.layers(torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1) + self.places)[:, 0]


@network((1, 3, 96, 96), dynamic=IMAGES)
def convnext():
    block = lambda c: Residual(nn.Conv2d(c, c, 7, padding=3, groups=c), Function(lambda x: x.permute(0, 2, 3, 1)), nn.LayerNorm(c),
                               nn.Linear(c, 4 * c), nn.GELU(), nn.Linear(4 * c, c), Function(lambda x: x.permute(0, 3, 1, 2)))
    return nn.Sequential(nn.Conv2d(3, 48, 4, 4), block(48), block(48))


@network((1, 2, 8, 16, 16), dynamic={0: "batch"})
def video():
    return nn.Sequential(nn.Conv3d(2, 8, 3, padding=1), nn.BatchNorm3d(8), nn.ReLU(), nn.MaxPool3d(2), nn.Conv3d(8, 8, (3, 1, 1), groups=2),
                         nn.ConvTranspose3d(8, 4, 3, 2), nn.AvgPool3d(2), nn.Upsample(scale_factor=2.0, mode="trilinear"))


@network((2, 4, 20, 24), opsets=(16, 20), dynamo_opset=20)
class Warp(nn.Module):
    def __init__(self):
        super().__init__()
        self.flow = nn.Conv2d(4, 2, 3, padding=1)

    def forward(self, x):
        grid = self.flow(x).permute(0, 2, 3, 1)
        x = F.grid_sample(x, grid, padding_mode="border", align_corners=False)
        patches = F.unfold(torch.roll(x, (2, -3), (2, 3)), 3, padding=1)
        values, places = x.flatten(1).topk(5)
        return patches, F.normalize(x, dim=1).flip(3), values, places, x[x > 1.5], F.pixel_unshuffle(x, 2)


@network((1, 16, 90), dynamic={2: "T"}, time=2, dynamo_opset=0)
def vocoder():
    block = lambda c, d: Residual(nn.LeakyReLU(0.1), nn.Conv1d(c, c, 3, dilation=d, padding=d))
    return nn.Sequential(nn.Conv1d(16, 64, 7, padding=3), nn.ConvTranspose1d(64, 32, 8, 4, 2), block(32, 1), block(32, 3),
                         nn.Upsample(scale_factor=2.0), nn.ConstantPad1d((4, 0), 0), nn.Conv1d(32, 1, 5), nn.Tanh())


@network((1, 100, 40), dynamic={1: "T"}, time=1, opsets=(9, 17), dynamo_opset=0, quantises=True)
class Denoiser(nn.Module):
    def __init__(self):
        super().__init__()
        self.dense, self.gru = nn.Linear(40, 64), nn.GRU(64, 96, 2, batch_first=True)
        self.lstm, self.norm, self.mask = nn.LSTM(96, 64, batch_first=True), nn.LayerNorm(64), nn.Linear(64, 40)

    def forward(self, x):
        return x * self.mask(self.norm(self.lstm(self.gru(self.dense(x).relu())[0])[0])).sigmoid()


@network((1, 4000), dynamic={1: "samples"}, opsets=(17,))
class Speech(nn.Module):
    def __init__(self):
        super().__init__()
        self.mel, self.norm = nn.Linear(129, 48), nn.BatchNorm1d(48)
        self.conv = nn.Sequential(nn.Conv1d(48, 96, 1), nn.GLU(1), nn.Conv1d(48, 48, 15, padding=7, groups=48), nn.SiLU())
        self.letters = nn.Linear(48, 30)

    def forward(self, x):
        spectra = torch.view_as_real(torch.stft(x, 256, 64, window=torch.hann_window(256), return_complex=True)) \
            if torch.compiler.is_exporting() else torch.stft(x, 256, 64, window=torch.hann_window(256), return_complex=False)
        x = self.norm(self.mel((spectra.square().sum(-1) + 1).log().transpose(1, 2)).transpose(1, 2))
        return self.letters((x + self.conv(x)).transpose(1, 2)).log_softmax(-1)


def tokens(*shape):
    return lambda: torch.randint(0, 100, shape)


@network(tokens(3, 20), dynamic=TOKENS, dynamo_opset=0, quantises=True)
class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.lstm = nn.Embedding(100, 32), nn.LSTM(32, 48, 2, batch_first=True, bidirectional=True)
        self.rnn, self.tags = nn.RNN(96, 16, nonlinearity="relu", batch_first=True), nn.Linear(16, 5)

    def forward(self, ids):
        x, (state, _) = self.lstm(self.words(ids))
        return self.tags(self.rnn(x)[0]), state


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x, mask):
        split = lambda y: y.view(*y.shape[:2], self.heads, y.shape[2] // self.heads).permute(0, 2, 1, 3)
        scores = split(self.q(x)) @ split(self.k(x)).transpose(-1, -2) / 32**0.5 + mask
        return self.out((scores.softmax(-1) @ split(self.v(x))).permute(0, 2, 1, 3).reshape(x.shape))


@network(tokens(2, 40), lambda: (torch.arange(40) < torch.tensor([[40], [31]])).long(), dynamic=TOKENS, opsets=(12, 17), quantises=True)
class Bert(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(100, 128), nn.Embedding(64, 128)
        self.norms = nn.ModuleList(nn.LayerNorm(128) for _ in range(5))
        self.attention = nn.ModuleList(Attention(128, 4) for _ in range(2))
        self.dense = nn.ModuleList(nn.Sequential(nn.Linear(128, 512), nn.GELU(), nn.Linear(512, 128)) for _ in range(2))

    def forward(self, ids, mask):
        x = self.norms[4](self.words(ids) + self.places(torch.arange(ids.shape[1])[None]))
        mask = (1.0 - mask[:, None, None, :].float()) * -10000.0
        for i in range(2):
            x = self.norms[2 * i](self.attention[i](x, mask) + x)
            x = self.norms[2 * i + 1](self.dense[i](x) + x)
        return x


@network(tokens(2, 24), dynamic=TOKENS, opsets=(14, 20), dynamo_opset=23)
class Llama(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.qkv = nn.Embedding(100, 128), nn.Linear(128, 256, bias=False)
        self.gate, self.up, self.down = nn.Linear(128, 256), nn.Linear(128, 256), nn.Linear(256, 128)

    def forward(self, ids):
        norm = lambda x: x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
        x = self.words(ids)
        q, k, v = (y.unflatten(-1, (-1, 32)).transpose(1, 2) for y in self.qkv(norm(x)).split([128, 64, 64], -1))
        angles = torch.outer(torch.arange(ids.shape[1]).float(), 100 ** -torch.linspace(0, 1, 16)).repeat(1, 2)
        turn = lambda y: y * angles.cos() + torch.cat([-y[..., 16:], y[..., :16]], -1) * angles.sin()
        k, v = turn(k).repeat_interleave(2, 1), v.repeat_interleave(2, 1)
        x = x + F.scaled_dot_product_attention(turn(q), k, v, is_causal=True).transpose(1, 2).flatten(2)
        x = x + self.down(F.silu(self.gate(norm(x))) * F.gelu(self.up(norm(x)), approximate="tanh"))
        return torch.einsum("btd,vd->btv", x, self.words.weight).cumsum(1).tril()


class Control(nn.Module):
    def forward(self, x):
        state = torch.zeros_like(x[0])
        for row in range(x.size(0)):
            state = torch.tanh(state + x[row]) if bool(x[row].sum() > 0) else state * 0.5
        while bool(state.abs().max() < 10):
            state = state * 2
        rows = []
        for row in range(x.size(0)):
            rows.append(x[row] * state)
        y = torch.stack(rows)
        y[:, 1:3] = 0.0
        return y


@network((7, 5), dynamic={0: "rows"}, opsets=(13, 17), dynamo_opset=0)
def scripted():
    return torch.jit.script(Control())
