"""Small made-up files in the providers' formats, covering the paper's grid."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import rasterio
import xarray as xr
from rasterio.transform import from_bounds
from rasterio.warp import transform, transform_bounds


def write_raster(path, bands, crs="EPSG:5070", size=200):
    """`bands` maps each description to a function of latitude and longitude."""
    bounds = transform_bounds("EPSG:4326", crs, -121.8, 35.8, -118.4, 39.2)
    affine = from_bounds(*bounds, size, size)
    rows, columns = np.divmod(np.arange(size**2), size)
    x, y = rasterio.transform.xy(affine, rows, columns)
    longitude, latitude = np.reshape(transform(crs, "EPSG:4326", x, y), (2, size, size))
    profile = {"width": size, "height": size, "count": len(bands), "dtype": "int16"}
    with rasterio.open(path, "w", "GTiff", crs=crs, transform=affine, nodata=-9999, **profile) as f:
        for band, (description, function) in enumerate(bands.items(), start=1):
            f.write(function(latitude, longitude).astype("int16"), band)
            f.set_band_description(band, description)


def weather(days):
    """Wind that grows eastward and reverses daily; temperature that rises with the day."""
    latitude, longitude = np.arange(39.25, 35.7, -0.25), np.arange(-121.75, -118.4, 0.25)
    day, _, east = np.meshgrid(np.arange(len(days)), latitude, longitude + 122, indexing="ij")
    values = {"u10": 3 * east * (-1) ** day, "v10": 4 * east * (-1) ** day, "t2m": 280 + day / 100}
    coordinates = {"valid_time": days, "latitude": latitude, "longitude": longitude}
    return xr.Dataset({name: (list(coordinates), v) for name, v in values.items()}, coordinates)


def write_paper_sources(data_dir):
    folders = {name: data_dir / "wildfire" / name for name in ("firms", "era5", "landfire")}
    for folder in folders.values():
        folder.mkdir(parents=True)
    rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", "2021-12-31")
    fires = pd.DataFrame({"acq_date": days, "frp": rng.uniform(1, 99, len(days)).round(1)})
    fires["latitude"] = rng.uniform(36, 39, len(days)).round(4)
    fires["longitude"] = rng.uniform(-121.6, -118.6, len(days)).round(4)
    for year, rows in fires.groupby(days.year):
        rows.to_csv(folders["firms"] / f"viirs_{year}.csv", index=False)
    weather(days).to_netcdf(folders["era5"] / "both_years.nc")
    layers = {
        "US_ELEV2020": lambda lat, lon: 1000 * (lat - 35.5),
        "LF2020_SlpD_CONUS": lambda lat, lon: 10 + 9 * np.sin(5 * lon),
        "US_200EVH": lambda lat, lon: np.where(abs(lat - 37) < 0.03, 25, 115 + 9 * np.sin(7 * lat)),
        "LF2020_EVC_CONUS": lambda lat, lon: 150 + 30 * np.sin(4 * (lat + lon)),
    }
    write_raster(data_dir / "job.tif", layers)
    with ZipFile(folders["landfire"] / "job.zip", "w") as archive:
        archive.write(data_dir / "job.tif", "job.tif")
