"""The default cohort's closed loop in numba: the same chair, observer and pilot, a trial to each core.

Vectors are tuples, so that nothing is allocated and the state stays in registers.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import get_num_threads, njit, prange
from numba.typed import List
from numpy.typing import NDArray

Vector = tuple[float, float, float]
State = tuple[Vector, Vector, Vector, Vector]
Chair = tuple[float, float, float]

STEP_S = 0.02
TICK_S = 0.01
BALANCING_STEPS = 5000
MOST_ROWS = 7501
MACHINE, BALANCING, CRASH = 1, 3, 4

LOW_PASS = 2 * math.pi * 2.0
CANAL_LEAK = 1 / 5.7
CANAL_ADAPTATION = 1 / 80.0
NORMAL_X, NORMAL_Z = -math.sin(math.radians(30)), math.cos(math.radians(30))
K_A_XX, K_A_XZ, K_A_ZZ = -2 - 2 * NORMAL_X**2, -2 * NORMAL_X * NORMAL_Z, -2 - 2 * NORMAL_Z**2
K_A_YY, K_F, K_FW, K_W = -2.0, 4.0, 8.0, 8.0
FORCE = (-1.0, 0.0, 0.0)
ZERO = (0.0, 0.0, 0.0)

compiled = njit(fastmath=True, error_model="numpy", forceinline=True)


class Pilot(NamedTuple):
    position_gain_per_deg: float
    rate_gain_s_per_deg: float
    delay_s: float
    hold_s: float
    hold_spread: float
    dead_band: float
    motor_noise: float
    hand_lag_s: float
    rate_filter_s: float
    canal_noise_deg_s: float
    otolith_noise_g: float


@compiled
def plus(a: Vector, scale: float, b: Vector) -> Vector:
    return (a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2])


@compiled
def times(scale: float, a: Vector) -> Vector:
    return (scale * a[0], scale * a[1], scale * a[2])


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@compiled
def moved(x: State, step: float, slope: State) -> State:
    return (
        plus(x[0], step, slope[0]),
        plus(x[1], step, slope[1]),
        plus(x[2], step, slope[2]),
        plus(x[3], step, slope[3]),
    )


@compiled
def angle_over_sine(cosine: float) -> float:
    y = 1.0 - cosine
    if y < 0.02:  # nearly always, and much faster than an arc cosine
        return 1.0 + y * (1 / 3 + y * (2 / 15 + y * (2 / 35)))
    return math.acos(cosine) / math.sqrt(y * (2.0 - y))


@compiled
def slopes(
    sensors: Vector, brain: State, roll_rad_s: float, otolith_error: Vector, canal_error: Vector
) -> tuple[Vector, State, float]:
    """Of the sensors and of the observer, and the felt rate of roll."""
    canal, leak, adaptation = sensors  # of roll: as in vestib, the sensors that stay at rest are not stepped
    leaked = roll_rad_s - leak
    adapted = leaked - adaptation
    of_sensors = (LOW_PASS * (adapted - canal), CANAL_LEAK * leaked, CANAL_ADAPTATION * adapted)
    force = plus(FORCE, 1.0, otolith_error)
    rate = (canal + canal_error[0], canal_error[1], canal_error[2])
    expected_force, expected_rate, expected_leak, down = brain
    e = plus(force, -1.0, expected_force)
    inverse = 1.0 / math.sqrt(dot(force, force) * dot(expected_force, expected_force))
    tilt = times(
        inverse * angle_over_sine(inverse * dot(force, expected_force)), cross(force, expected_force)
    )
    accel = (K_A_XX * e[0] + K_A_XZ * e[2], K_A_YY * e[1], K_A_XZ * e[0] + K_A_ZZ * e[2])
    drive = plus(times(K_W, plus(rate, -1.0, expected_rate)), K_FW, tilt)
    felt = times(1 + 1 / K_W, drive)
    drive_leaked = plus(drive, -1.0, expected_leak)
    of_brain = (
        times(LOW_PASS, plus(plus(down, -1.0, accel), -1.0, expected_force)),
        times(LOW_PASS, plus(drive_leaked, -1.0, expected_rate)),
        times(CANAL_LEAK, drive_leaked),
        cross(down, plus(felt, K_F, tilt)),
    )
    return of_sensors, of_brain, felt[0]


@compiled
def combined(x: State, a: State, b: State, c: State, d: State) -> State:
    result: State = moved(x, TICK_S / 6, moved(moved(a, 1.0, d), 2.0, moved(b, 1.0, c)))
    return result


@compiled
def tick(
    sensors: Vector, brain: State, start: float, end: float, otolith: Vector, canal: Vector
) -> tuple[Vector, State, float]:
    """One RK4 step, with the mean felt rate over it."""
    half, middle = TICK_S / 2, (start + end) / 2
    s1, b1, r1 = slopes(sensors, brain, start, otolith, canal)
    s2, b2, r2 = slopes(plus(sensors, half, s1), moved(brain, half, b1), middle, otolith, canal)
    s3, b3, r3 = slopes(plus(sensors, half, s2), moved(brain, half, b2), middle, otolith, canal)
    s4, b4, r4 = slopes(plus(sensors, TICK_S, s3), moved(brain, TICK_S, b3), end, otolith, canal)
    force, rate, leak, down = combined(brain, b1, b2, b3, b4)
    brain = (force, rate, leak, times(1.0 / math.sqrt(dot(down, down)), down))
    sensors = plus(sensors, TICK_S / 6, plus(plus(s1, 1.0, s4), 2.0, plus(s2, 1.0, s3)))
    return sensors, brain, (r1 + r4 + 2 * (r2 + r3)) / 6


@compiled
def limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


@compiled
def chair_slope(chair: Chair, push: float) -> Chair:
    angle, velocity, rate = chair
    acceleration = 0.55 * (600 * math.sin(math.radians(angle)) + 901 * push)
    return (rate, limited(acceleration, 300.0), (limited(velocity, 180.0) - rate) / 0.204)


@compiled
def next_chair(chair: Chair, phase: int, push: float) -> tuple[Chair, int]:
    if phase != BALANCING:
        left = abs(chair[0]) - 5 * STEP_S
        back = -math.copysign(5.0, chair[0])
        return ((math.copysign(left, chair[0]), back, back), MACHINE) if left > 0 else (ZERO, BALANCING)
    a = chair_slope(chair, push)
    b = chair_slope(plus(chair, STEP_S / 2, a), push)
    c = chair_slope(plus(chair, STEP_S / 2, b), push)
    d = chair_slope(plus(chair, STEP_S, c), push)
    angle, velocity, rate = plus(chair, STEP_S / 6, plus(plus(a, 1.0, d), 2.0, plus(b, 1.0, c)))
    return (angle, limited(velocity, 180.0), rate), BALANCING if abs(angle) < 60 else CRASH


@njit(fastmath=True, error_model="numpy")
def fly(
    pilot: Pilot, start_deg: float, random: Any, log: NDArray[np.float32], phases: NDArray[np.uint8]
) -> int:
    """Fills a trial's log, and returns its number of rows."""
    sensors = ZERO
    brain = (FORCE, ZERO, ZERO, FORCE)
    chair, phase = (start_deg, 0.0, 0.0), BALANCING
    felt_deg = felt_deg_s = aim = push = wait_s = 0.0
    urges = np.zeros(64)
    delay = int(pilot.delay_s / STEP_S)
    delay_part = pilot.delay_s / STEP_S - delay
    hand_share = -math.expm1(-STEP_S / pilot.hand_lag_s)
    rate_share = -math.expm1(-TICK_S / pilot.rate_filter_s)
    canal_sd = math.radians(pilot.canal_noise_deg_s)
    balanced = 0
    for row in range(MOST_ROWS):
        if phase == BALANCING:
            urges[row & 63] = -(
                pilot.position_gain_per_deg * felt_deg + pilot.rate_gain_s_per_deg * felt_deg_s
            )
            if wait_s < STEP_S / 2:
                wanted = (1 - delay_part) * urges[(row - delay) & 63] + delay_part * urges[
                    (row - delay - 1) & 63
                ]
                aim = limited(wanted * (1 + pilot.motor_noise * random.standard_normal()), 1.0)
                aim = 0.0 if abs(wanted) < pilot.dead_band else aim
                wait_s += pilot.hold_s * math.exp(pilot.hold_spread * random.standard_normal())
            wait_s = max(wait_s - STEP_S, -STEP_S / 2)
            push += hand_share * (aim - push)
        else:
            urges[row & 63] = aim = push = wait_s = 0.0
        log[0, row], log[1, row], log[2, row], log[3, row] = chair[0], chair[1], push, felt_deg
        phases[row] = phase
        if balanced == BALANCING_STEPS:
            return row + 1
        was_balancing, before = phase == BALANCING, math.radians(chair[2])
        balanced += was_balancing
        chair, phase = next_chair(chair, phase, push)
        change = (math.radians(chair[2]) - before) / 2
        for i in range(2):
            otolith = (random.standard_normal(), random.standard_normal(), random.standard_normal())
            canal = (random.standard_normal(), random.standard_normal(), random.standard_normal())
            sensors, brain, felt = tick(
                sensors,
                brain,
                before + i * change,
                before + (i + 1) * change,
                times(pilot.otolith_noise_g, otolith),
                times(canal_sd, canal),
            )
            felt_deg += math.degrees(felt) * TICK_S
            felt_deg_s += rate_share * (math.degrees(felt) - felt_deg_s)
        if phase == BALANCING and not was_balancing:
            felt_deg = 0.0
    return MOST_ROWS


@njit(parallel=True)
def fly_all(
    pilots: NDArray[np.float64],
    start_deg: float,
    streams: Any,
    log: NDArray[np.float32],
    phases: NDArray[np.uint8],
) -> None:
    # Each stream takes every nth trial, which shares the long and the short ones out evenly.
    for stream in prange(len(streams)):
        for trial in range(stream, len(pilots), len(streams)):
            p = pilots[trial]
            pilot = Pilot(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10])
            fly(pilot, start_deg, streams[np.int64(stream)], log[trial], phases[trial])


def simulate(
    pilots: NDArray[np.float64], start_deg: float = 0.0
) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """Angle, velocity, push and felt angle by trial and row, and the phases (0 after a trial's end)."""
    streams = List([np.random.Generator(np.random.SFC64(seed)) for seed in range(get_num_threads())])
    log = np.empty((len(pilots), 4, MOST_ROWS), np.float32)
    phases = np.zeros((len(pilots), MOST_ROWS), np.uint8)
    fly_all(pilots, start_deg, streams, log, phases)
    return log, phases
