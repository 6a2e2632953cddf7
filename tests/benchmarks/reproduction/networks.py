"""Small versions of the networks that the papers compare with."""

from itertools import pairwise

from torch import nn

from brinell_training.multiscale.scales import LENGTHS, SCALES

BINS = LENGTHS[-1]


class Finest(nn.Module):
    """Single-scale methods see only the 200-bin spectrum, as one channel."""

    def forward(self, features):
        return features[:, None, SCALES[-1]]


class Residual(nn.Sequential):
    def forward(self, x):
        return (x + super().forward(x)).relu()


class BiLstm(nn.Module):
    def __init__(self, classes, stride=10, hidden=48):
        super().__init__()
        self.steps = nn.Sequential(Finest(), nn.Flatten(), nn.Unflatten(1, (-1, stride)))
        self.lstm = nn.LSTM(stride, hidden, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * hidden, classes)

    def forward(self, features):
        _, (last, _) = self.lstm(self.steps(features))
        return self.head(last.transpose(0, 1).flatten(1))


class AutoEncoderDnn(nn.Module):
    def __init__(self, classes, widths=(BINS, 128, 64, 32)):
        super().__init__()
        self.spectrum = nn.Sequential(Finest(), nn.Flatten())
        self.encoder = _dense(widths)
        self.decoder = _dense(widths[::-1])[:-1]
        self.head = nn.Linear(widths[-1], classes)

    def forward(self, features):
        return self.head(self.encoder(self.spectrum(features)))

    def reconstruction_error(self, features):
        spectrum = self.spectrum(features)
        return nn.functional.mse_loss(self.decoder(self.encoder(spectrum)), spectrum)


def cnn(classes):
    blocks = [nn.Sequential(*_conv1(a, b), nn.MaxPool1d(2)) for a, b in pairwise((1, 16, 16, 32))]
    return nn.Sequential(Finest(), *blocks, nn.Flatten(), nn.Linear(32 * (BINS // 8), classes))


def resnet(classes, width=16):
    blocks = [
        nn.Sequential(Residual(*_conv1(width, width), *_conv1(width, width)[:-1]), nn.AvgPool1d(2))
        for _ in range(3)
    ]
    head = nn.Linear(width * (BINS // 8), classes)
    return nn.Sequential(Finest(), *_conv1(1, width), *blocks, nn.Flatten(), head)


def alexnet(classes):
    return nn.Sequential(
        *_conv2(3, 12, kernel=11, stride=4),
        *_conv2(12, 24, kernel=5),
        nn.MaxPool2d(2),
        *_conv2(24, 32),
        *_conv2(32, 32),
        *_conv2(32, 24),
        nn.MaxPool2d(2),
        *_dense_head(24 * 4 * 4, classes),
    )


def vgg(classes):
    blocks = [
        nn.Sequential(*_conv2(a, b), *_conv2(b, b), nn.MaxPool2d(2))
        for a, b in pairwise((8, 8, 16, 32))
    ]
    return nn.Sequential(*_conv2(3, 8, stride=2), *blocks, *_dense_head(32 * 4 * 4, classes))


def mobilenet(classes):
    blocks = [
        nn.Sequential(*_conv2(a, a, stride=2, groups=a), *_conv2(a, b, kernel=1))
        for a, b in pairwise((8, 16, 32, 64, 96))
    ]
    pool = (nn.AdaptiveAvgPool2d(1), nn.Flatten())
    return nn.Sequential(*_conv2(3, 8, stride=2), *blocks, *pool, nn.Linear(96, classes))


def _conv1(inputs, outputs):
    return nn.Conv1d(inputs, outputs, 5, padding=2), nn.BatchNorm1d(outputs), nn.ReLU()


def _conv2(inputs, outputs, kernel=3, stride=1, groups=1):
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups)
    return convolution, nn.BatchNorm2d(outputs), nn.ReLU()


def _dense(widths):
    return nn.Sequential(*(x for a, b in pairwise(widths) for x in (nn.Linear(a, b), nn.ReLU())))


def _dense_head(inputs, classes, hidden=128):
    return nn.Flatten(), nn.Dropout(), *_dense((inputs, hidden, hidden)), nn.Linear(hidden, classes)
