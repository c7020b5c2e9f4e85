"""The statements that tensor programs are made of.

`x` is a tensor. `y` is another, and `z` one that broadcasts to `x`. <d> and <e> are dimensions of
`x`, <n> is the size of <d>, <i> an index into it, and <c> the size of dimension 1. <s> is a Python
number, <k> a small count, and <a|b> a choice. Text in «» is a layer or a constant of the module.
"""

import re


def _split(table: str) -> list[str]:
    return [template.strip() for template in re.split("[;\n]", table)]


# No type_as: its schema hides the alias, so the executor loses writes through it.
VIEWS = _split("""x.transpose(<d>, <e>);x.permute(<order>);x.unsqueeze(<d>);x.squeeze(<d>)
    x.squeeze();x.select(<d>, <i>);x.narrow(<d>, <0|1>, <k>);x[<0|-1>];x[1:];x[..., ::2]
    x[:, <:1|1:|-1|None>];x.view(-1);x.view(<n>, -1);x.reshape(-1, <n>);x.reshape(<shape>)
    x.flatten();x.flatten(1);x.contiguous();x.contiguous(memory_format=torch.channels_last)
    x.detach();x.t();x.mT;x.unsqueeze(0).expand([2] + list(x.shape));x.expand_as(y)
    x.chunk(2, <d>)[-1];x.unbind(<d>)[0];x.split(<k>, <d>)[0];x.diagonal(0, <d>, <e>)
    x.unfold(<d>, <k>, <k>);x.movedim(<d>, <e>);x.view_as(y);x.reshape(x.size(0), -1)
    x.unflatten(<d>, [1, -1]);F.dropout(x, 0.5, False);x.to(x.dtype)
    x.reshape(1, -1, 1, <n>);x.reshape(1, <n>, -1, 2)""")

EXACT = _split("""x <+|-|*> z;x <+|-|*> <s>;<s> <+|-|*> x;x / <2|4.0|-0.5>;-x;x.abs();x.clone()
    torch.add(x, z, alpha=2);x <+|*> «tensor(<seed>, <tail>, <dtype>)»;x * x.size(<d>)
    x <+|*> «tensor(<seed>, [], <dtype>)»;x <+|*> torch.tensor(<s>);x + x.numel() / 2
    x <+|*|-> y.<sum|max>();x + y.flatten()[0].item();x <==|!=> z;x.lt(z);x.<gt|le|eq|ne>(<s>)
    x <&|^> z;~x;torch.logical_or(x, z);torch.where(z.gt(0), x, <z|1|0.5>)
    x.masked_fill(z.gt(0), <s>);torch.<maximum|minimum>(x, z);x.clamp(<-1|0>, <1|1.5|6>)
    x.clamp(min=<s>);torch.relu(x);F.relu6(x);F.hardtanh(x);F.leaky_relu(x, 0.25);x.sum(<d>);x.sum()
    x.sum([<d>], keepdim=True);x.cumsum(<d>);x.<amax|amin|argmax|any|all>(<d>)
    x.<max|min>(<d>)[<0|1>];x.<max|min>();x.sort(<d>)[0];x.sort(dim=<d>, stable=True)[1]
    x.topk(1, <d>)[0];x.<float|double|long|half>();x.to(torch.bool);x.long().to(<dtype>)
    x.to(torch.<int32|bfloat16>);torch.<cat|stack>([x, <x|z>], <d>);x.flip(<d>);x.roll(1, <d>)
    x.repeat_interleave(2, <d>);x.tile([2]);x.<tril|triu>();F.pad(x, [1, <0|2|-1>])
    F.pad(x, [1, 1, 1, 0], mode='<reflect|replicate|circular>');x[torch.tensor([0, -1, 0])]
    x[:, torch.tensor([[0], [-1]])];x[torch.tensor([0, -1]), ..., torch.tensor([-1, 0])]
    x.index_select(<d>, torch.tensor([<i> % <n>, 0]));x.gather(<d>, x.argmax(<d>, keepdim=True))
    x[x.gt(0)].sum();torch.<zeros|ones>_like(x);torch.full_like(x, <s>);x.new_ones([2, <n>])
    torch.arange(x.size(-1)) + x;x @ y;x @ x.mT;x @ «tensor(<seed>, [<last>, <k>])»
    F.max_pool2d(x, 2, <1|2>, <0|1>);F.avg_pool2d(x, 2, 1);F.interpolate(x, scale_factor=2.0)
    F.pixel_shuffle(x, 2);F.channel_shuffle(x, 2);x + int(y.is_contiguous());x.square()
    x + x.stride(<d>);x.pow(2);torch.einsum('...a,...a->...', x, z);x.count_nonzero(<d>)
    x[x.gt(99)].sum();torch.cat([x[:0], x]);x[:0].sum(0);x * float(x.numel() > 3)
    x.new_full([<n>], <s>);x.take(torch.tensor([0]));torch.tensor([1.0, 2.0]).add_(x.sum())
    torch.zeros(x.shape).copy_(x);torch.as_tensor(x.size(<d>)) * x
    «tensor(<seed>, <tail>, <dtype>)».clone();«tensor(<seed>, <tail>, <dtype>)»[<0|...|None>]
    x.to(y);x.<sum|prod>(<d>, dtype=torch.float64);torch.rsub(x, <s>);torch.lerp(x, z, 0.5)
    x.clamp(z, z + 1)""")

LAYERS = _split("""«nn.Conv2d(<c>, <3|4|8|17>, <1|1|2|3>, <1|1|2>, <0|1>, bias=<True|False>)»(x)
    «nn.Conv2d(<c>, <c>, 3, <1|1|2>, 1, groups=<c>)»(x);«nn.Conv2d(<c>, <c>, 1)»(x)
    «nn.Conv2d(<c>, <c>, 3, padding=1)»(x) + x;«nn.Conv1d(<c>, 4, <1|2>, padding=<0|1>)»(x)
    «nn.ConvTranspose2d(<c>, 2, 2, <1|2>)»(x);«nn.Linear(<last>, <1|3|8|17>, <True|False>)»(x)
    «nn.Linear(<last>, <last>)»(x);«nn.<ReLU|ReLU6|Hardtanh>(inplace=<True|False>)»(x)
    x * «tensor(<seed>, [<c>, 1, 1])»;x + «tensor(<seed>, [1, <c>, 1, 1])»;x <+|*> z;torch.relu(x)
    x * «nn.Conv2d(<c>, <c>, 1)»(x.amax([2, 3], keepdim=True)).clamp(0, 1)
    «nn.Conv2d(<c>, 16, 1)»(x).relu_()
    «nn.Conv2d(<c>, <c>, 5, padding=2, groups=<c>)»(x).clamp(0, 6)
    «nn.Conv2d(<c>, 4, 2, dilation=2, padding='same', padding_mode='<zeros|reflect>')»(x)
    «nn.Conv2d(<c>, <c>, 1)»(x).<add|mul|sub>_(z)
    torch.add(z, «nn.Conv2d(<c>, <c>, 1)»(x), alpha=<s>)
    «nn.Conv2d(<c>, 3, 1)»(x) <+|-|*> <<s>|«tensor(<seed>, [<3|1>, 1, 1], <dtype>)»>
    «nn.Linear(<last>, 3)»(x) <+|-|*> <<s>|«tensor(<seed>, <[3]|[]|[1, 1, 3]|[2, 1]>, <dtype>)»>
    <s> - «nn.Linear(<last>, 3)»(x);«nn.Linear(<last>, <last>)»(x).add_(z).relu();x.<half|double>()
    torch.addmm(«tensor(1, [3])», x, «tensor(2, [<last>, 3])», beta=<s>, alpha=<1|2>)
    F.linear(x, «tensor(<seed>, [<last>])»);F.conv2d(x[0], «tensor(<seed>, [2, <c>, 1, 1])»)
    «nn.Sequential(nn.Conv2d(<c>, 16, 1), nn.ReLU6(), nn.Conv2d(16, 16, 3, <k>, 1, groups=16))»(x)
    «nn.Embedding(4, 3)»(x.long() % 4);«nn.PReLU()»(x)""")

# Rounding shows in these, so that their results are fit for nothing that jumps.
ROUNDED = _split("""torch.<sigmoid|tanh|sin|erf>(x);F.<gelu|silu|hardswish|hardsigmoid|elu>(x)
    x.softmax(<d>);x.mean(<d>);x.mean() * <s>;x / <3|255.0>;x * 0.1;x / (z.float().abs() + 1)
    «nn.BatchNorm2d(<c>)»(x);«nn.BatchNorm1d(<c>)»(x);F.adaptive_avg_pool2d(x, <1|2>)
    F.interpolate(x, scale_factor=1.5, mode='bilinear');«nn.<SiLU|Hardswish>(inplace=True)»(x)
    «nn.Sequential(nn.Conv2d(<c>, 4, <1|3>, padding=1), nn.BatchNorm2d(4), nn.ReLU(True))»(x)
    «nn.<GRU|LSTM>(<last>, 3)»(x.clamp(-2, 2))[0];x.<sigmoid|tanh>_()
    x * «nn.Conv2d(<c>, <c>, 1)»(F.adaptive_avg_pool2d(x, 1)).sigmoid();F.log_softmax(x, <d>)
    F.scaled_dot_product_attention(x.tanh(), x.tanh(), x)
    «nn.Conv2d(<c>, 2, 1)»(x) / <3|z.float().abs().add(1)>""")

# These jump, or magnify errors, and so need exact operands.
JUMPING = _split("""x.<floor|ceil|round|trunc|sign>();x % <2|-3|1.5>;torch.fmod(x, 2)
    torch.div(x, <2|-3|0.5>, rounding_mode='<floor|trunc>');x.abs().sqrt();x.var(<d>, False)
    «nn.LayerNorm(<last>)»(x.clamp(-4, 4));«nn.GroupNorm(1, <c>)»(x.clamp(-4, 4))""")

WRITES = _split("""x.<add|sub|mul>_(<z|<s>>);x <+|-|*>= <z|<s>>;x.<relu|neg|abs|zero>_()
    x.fill_(<s>);x.copy_(z);x.clamp_(-1, 1);x[<0|-1|1:|..., 0|:, ::2>] = <s>;x[...] = z;x[0] += 1
    x[x.gt(0)] = <s>;x[torch.tensor([0])] = <s>;x.masked_fill_(z.gt(0), <s>);x.div_(2)
    x.index_fill_(<d>, torch.tensor([0]), <s>);x.select(<d>, <i>).mul_(2);F.relu(x, inplace=True)
    x.scatter_(<d>, x.argmax(<d>, keepdim=True), <s>);x.view(-1).add_(1);x.reshape(-1).add_(1)
    x.contiguous().mul_(2);x.float().add_(1);x.flatten(1)[0].zero_();x.addcmul_(z, z)
    torch.add(z.expand_as(x), <s>, out=x);torch.mul(x, z, out=x);x.unsqueeze_(<d>)
    x.transpose_(<d>, <e>);x.squeeze_(<d>);[x, y][0].add_(1);x.chunk(2, <d>)[0].neg_()
    x.unbind(<d>)[-1].fill_(<s>);x.index_add_(<d>, torch.tensor([0]), x.narrow(<d>, 0, 1).clone())
    x[None].cumsum_(-1);x.tril_();x.to(torch.float32).mul_(2);x.diagonal(0, <d>, <e>).zero_()
    x.data.add_(1);x.bitwise_not_()""")

# Scales are powers of two and zero points even, so that no engine rounds a half another way.
QUANTIZING = _split("""torch.quantize_per_tensor(x, <0.25|0.5>, <128|64|0>, torch.quint8)
    torch.quantize_per_tensor(x, <0.25|0.125>, <0|-6>, torch.qint8)""")
# PyTorch scrambles the channels of a one-pixel image as it interpolates, hence the padding.
QUANTIZED = _split("""x.dequantize();x.dequantize();x.int_repr();x <==|!=> z;x.lt(z)
    x.<ge|lt|eq>(<s>);x.<max|min>(<d>)[<0|1>];x.<max|min>();x.sort(<d>)[0];x.topk(1, <d>)[0]
    torch.relu(x);x.relu_();x.clamp(-1, 1);F.hardtanh(x);x.clone();torch.cat([x, z], <d>)
    x.flip(<d>);F.max_pool2d(x, 2, 1);x[torch.tensor([0, -1])]
    x.index_select(<d>, torch.tensor([0]));F.pad(x, [1, 0]);x.fill_(1.0);x.masked_fill(x.gt(0), 0.5)
    F.interpolate(F.pad(x, [1, 0]), scale_factor=2.0);x.repeat([1] * x.dim() + [2])
    torch.ops.quantized.<add|add_relu|mul>(x, x, 0.015625, 128);torch.tensor(x.q_scale())
    x.clone().copy_(z);torch.tensor(torch.equal(x, z));torch.stack([x, z])
    F.leaky_relu(x.clone(), 2.0, True);torch.ops.quantized.<add|mul>_scalar(x, <2|-1>)
    F.hardtanh(x, 0.0, 1.0, inplace=True);F.threshold(x, 0.5, 1.0);«quantized.Linear(<last>, 3)»(x)
    «quantized.Conv2d(<c>, 4, <1|2>)»(x)""")
