"""Real recordings, against what their authors say of them."""

import pytest

RECORDINGS = {
    "car": (
        "car_drive_headerless.csv --columns accel=1:2:3,gyro=4:5:6,time=7 --units accel=g,gyro=deg/s,time=ms",
        "bru",
    ),
    "walk": ("phone_walk_gyroscope.csv phone_walk_accelerometer.csv", "rfu"),
    "flight": ("lide_parabolic_aircraft.csv --units time=s,accel=m/s2,gyro=rad/s", "bld"),
    "bench": ("xio_fusion.csv", "flu"),
    "steps": ("xsens.txt", "fur"),
}


def perceive(vestib, real_data, name):
    words, axes = RECORDINGS[name]
    arguments = [
        real_data / "motion" / word if word.endswith((".csv", ".txt")) else word for word in words.split()
    ]
    assert axes in vestib.refusal("perceive", *arguments)
    return vestib.job("perceive", *arguments, "--axes", axes, "--adapt")


@pytest.mark.parametrize(
    ("name", "rows"), [("car", 44000), ("walk", 10574), ("flight", 18640), ("bench", 13514), ("steps", 953)]
)
def test_the_estimate_of_gravity_stays_near_one(vestib, real_data, open_report, name, rows):
    result = perceive(vestib, real_data, name)
    percept = result.table("percept")
    assert len(percept) == rows and percept.notna().all(axis=None)
    assert percept["gravity_estimate_g"].between(0.98, 1.02).all()
    assert result.summary["gaps"] == []
    assert bool(result.summary["clipping"]) == (name == "flight")
    open_report(result)


def test_the_flights_corrupt_stamps_and_clipping_are_listed(vestib, real_data):
    summary = perceive(vestib, real_data, "flight").summary
    lines = (real_data / "motion" / "lide_parabolic_aircraft.csv").read_text().splitlines()
    corrupt = [number for number, line in enumerate(lines[1:], 2) if float(line.split(",")[0]) < 6e8]
    assert [row["row"] for row in summary["dropped_rows"]] == corrupt
    assert [(clip["column"], clip["rows"]) for clip in summary["clipping"]] == [("a_z", 53)]


def test_the_walks_turns_are_felt_to_the_left(vestib, real_data):
    yaw = perceive(vestib, real_data, "walk").table("percept").set_index("time_s")["felt_rate_z_deg_s"]
    assert yaw.loc[28:30].mean() > 15 and yaw.loc[50:52].mean() > 15
