"""Ours, beside the paper's fusion: which static regions are a mover's body, and which its parts."""

import math
from typing import Any

import numpy as np

from ..core.jit import kernel
from .disjoint import find, number_sets, unite
from .ellipses import MOMENTS, add_ellipse, fit_ellipses, quadratic_forms, radius2
from .records import RECORD, Array
from .static.appearance import cell_colour

_SOLID = 0.85  # the share of its ellipse that a body fills, and the ground between bodies does not
_CENTRALITY = 2.5  # a region counts exp(-this) as much on the mover's rim as at its centre
_AROUND = 6.0  # squared radius of the ring around a mover that shows its background
_FIGURE_CONTRAST = 0.3  # in RG, BY and intensity: a region this unlike that ring counts half
_PART_FIGURE = 0.3  # a part that is less unlike the ring than this is background showing through
_EXPLAINED = 0.03  # regions whose masses reach this share of a mover's ellipse replace its outline
_BRIDGE_OVERLAP = 1.15  # in `_overlap`: an edge of a body lies on it, and not merely beside it
_SPECK = 0.04  # of the mover's size: a smaller region is a speck of its border, or seen through it
_CARRIER = 0.12  # or this much, if the motion lies on it: a slow body shows only at its rim
_MINOR = 0.2  # of the heaviest region's mass: lighter ones, such as halos, link no bodies
_RIVAL = 0.4  # of the heaviest body's mass: a lighter group of regions is no second mover
_SMALL_PART = 0.35  # of the mover's size: a larger region is the mover itself


@kernel
def _overlap(one: Any, other: Any) -> float:
    """Return how many times two ellipses together cover the line between their centres."""
    return float(radius2(one, other.x, other.y) ** -0.5 + radius2(other, one.x, one.y) ** -0.5)


@kernel
def solidities(static: Array, owner: Array, areas: Array) -> Array:
    """Return the share of each region's ellipse that its cells fill."""
    filled = np.zeros(len(static) + 1)  # the cells of no region count in the last
    for cell in range(len(owner)):
        filled[owner[cell]] += areas[cell]
    for s in range(len(static)):
        filled[s] /= static[s].area
    return filled[:-1]


@kernel
def bridge(
    static: Array, solidity: Array, dynamic: Array, movers: Array, max_growth: float, links: Array
) -> None:
    """Link the dynamic objects at the front and the back of one solid static one.

    A plain surface has motion energy only at its leading and trailing edges.
    """
    on_body = np.empty(len(dynamic), np.int32)
    for s in np.flatnonzero(solidity >= _SOLID):
        body, count = static[s], 0
        for d in range(len(dynamic)):
            on_body[count] = d
            count += _overlap(body, dynamic[d]) > _BRIDGE_OVERLAP
        for i in on_body[:count]:
            front, heading = dynamic[i], math.radians(movers[i].direction)
            dx, dy = math.cos(heading), -math.sin(heading)
            ahead = (front.x - body.x) * dx + (front.y - body.y) * dy
            for j in on_body[:count]:
                back = dynamic[j]
                behind = (body.x - back.x) * dx + (body.y - back.y) * dy
                if ahead > 0 and behind > 0 and body.area < max_growth * (front.area + back.area):
                    unite(links, i, j)


@kernel
def _gather(movers: Array, forms: Array, groups: Array, merged: Array) -> None:
    """Make one object of each group: its ellipse, and its mean energy and direction."""
    moments, count = np.zeros((len(merged), MOMENTS)), len(merged)
    masses, energies, headings = np.zeros(count), np.zeros(count), np.zeros(count, np.complex128)
    for i in range(len(movers)):
        row, mass = np.int64(groups[i]), forms[i].area * movers[i].energy
        add_ellipse(moments, row, forms[i], mass)
        masses[row] += mass
        energies[row] += mass * movers[i].energy
        headings[row] += mass * np.exp(1j * math.radians(movers[i].direction))
    fit_ellipses(moments, merged)
    for i in range(count):
        one = merged[i]
        one.energy, one.dynamic = energies[i] / masses[i], True
        one.direction = math.degrees(math.atan2(headings[i].imag, headings[i].real)) % 360


def bridged(movers: Array, static: Array, solidity: Array, max_growth: float) -> Array:
    """Return the movers, with those that `bridge` links made one."""
    forms, groups = quadratic_forms(movers), np.arange(len(movers), dtype=np.int32)
    bridge(static, solidity, forms, movers, max_growth, groups)
    merged = np.zeros(number_sets(groups), RECORD)
    _gather(movers, forms, groups, merged)
    return merged


@kernel
def _ground(mover: Any, patches: Array, bgr: Array) -> tuple[float, float, float]:
    """Return the RG, BY and intensity of the mean colour around a mover."""
    blue = green = red = total = 0.0
    xs, ys, areas = patches[0], patches[1], patches[2]
    for cell in range(0, len(xs), 2):
        if 1 < radius2(mover, float(xs[cell]), float(ys[cell])) < _AROUND:
            blue, green = blue + areas[cell] * bgr[cell, 0], green + areas[cell] * bgr[cell, 1]
            red, total = red + areas[cell] * bgr[cell, 2], total + areas[cell]
    share = 1 / max(total, 1e-9)
    return cell_colour(blue * share, green * share, red * share)


@kernel
def figure_ground(parts: Array, hosts: Array, dynamic: Array, patches: Array, bgr: Array) -> Array:
    """Return, from 0 to 1, how unlike the surroundings of its mover each merged region looks."""
    figure = np.zeros(len(parts))
    for d in range(len(dynamic)):
        own = np.flatnonzero(hosts == d)
        rg, by, intensity = _ground(dynamic[d], patches, bgr) if len(own) else (0.0, 0.0, 0.0)
        for s in own:
            part = parts[s]
            # RG and BY span twice the range of intensity.
            apart2 = ((part.color[0] - rg) ** 2 + (part.color[1] - by) ** 2) / 2
            apart2 += (part.intensity - intensity) ** 2 + 1e-9
            figure[s] = apart2 / (apart2 + _FIGURE_CONTRAST**2)
    return figure


@kernel
def body_masses(static: Array, hosts: Array, dynamic: Array, figure: Array) -> Array:
    """Return how much of each merged region's area counts as its mover's body.

    That is more the nearer it is to the centre, and the more it is `figure`, by itself and beside
    the mover's other regions.
    """
    masses, clearest = np.zeros(len(static)), np.zeros(len(dynamic))
    merged = np.flatnonzero(hosts >= 0)
    for s in merged:
        clearest[hosts[s]] = max(clearest[hosts[s]], figure[s])
    for s in merged:
        region, mover = static[s], dynamic[hosts[s]]
        central = math.exp(-_CENTRALITY * radius2(mover, region.x, region.y))
        carrier = math.exp(-radius2(region, mover.x, mover.y)) * min(mover.area / region.area, 1)
        central = max(central, _CARRIER * carrier)
        masses[s] = region.area * central * figure[s] * (figure[s] / clearest[hosts[s]]) ** 2
    return masses


@kernel
def split_bodies(static: Array, masses: Array, hosts: Array, count: int) -> Array:
    """Give each heavy group of touching regions a mover of its own: two walkers share one blob.

    Updates `hosts`, and returns which of the `count` movers each new one copies.
    """
    sources, links = list(range(count)), np.arange(len(static), dtype=np.int32)
    for mover in range(count):
        own = np.flatnonzero(hosts == mover)
        if len(own) < 2:
            continue
        heavy, groups = own[masses[own] >= _MINOR * masses[own].max()], np.zeros(len(static))
        for s in heavy:
            for other in heavy:
                if other < s and _overlap(static[s], static[other]) > 1:
                    unite(links, np.int32(s), np.int32(other))
        for s in heavy:
            groups[find(links, np.int32(s))] += masses[s]
        for group in heavy:
            if group != groups.argmax() and groups[group] > _RIVAL * groups.max():
                for s in heavy:
                    if find(links, np.int32(s)) == group:
                        hosts[s] = len(sources)
                sources.append(mover)
    return np.array(sources)


@kernel
def body_outlines(static: Array, masses: Array, hosts: Array, dynamic: Array) -> Array:
    """Return each mover's moments: those of its regions' `masses`, if they are enough.

    Motion energy spreads beyond a body and trails it; colour regions do neither.
    """
    moments, unexplained = np.zeros((len(dynamic), MOMENTS)), np.empty(len(dynamic))
    for d in range(len(dynamic)):
        unexplained[d] = _EXPLAINED * dynamic[d].area
    for s in np.flatnonzero(hosts >= 0):
        add_ellipse(moments, hosts[s], static[s], masses[s])
        unexplained[hosts[s]] -= masses[s]
    for d in range(len(dynamic)):
        add_ellipse(moments, d, dynamic[d], max(unexplained[d], 0.0))
    return moments


def bodies(movers: Array, static: Array, hosts: Array, figure: Array) -> Array:
    """Return a mover for each body among the regions merged, with its outline. Updates `hosts`."""
    forms = quadratic_forms(movers)
    masses = body_masses(static, hosts, forms, figure)
    sources = split_bodies(static, masses, hosts, len(movers))
    movers = movers.take(sources)
    fit_ellipses(body_outlines(static, masses, hosts, forms.take(sources)), movers)
    return movers


@kernel
def keep_parts(
    parts: Array, figure: Array, hosts: Array, movers: Array, forms: Array, contrast: float
) -> Array:
    """Tell which static objects stay: those not merged, and small ones of a colour of their own.

    Such a part, a shirt or a carried ball, is given its mover's motion if it lies inside it.
    """
    stays = hosts < 0
    for i in np.flatnonzero(hosts >= 0):
        part, host = parts[i], movers[hosts[i]]
        apart = math.hypot(part.color[0] - host.color[0], part.color[1] - host.color[1])
        stays[i] = apart > contrast and part.size < _SMALL_PART * host.size
        inside = radius2(forms[hosts[i]], part.x, part.y) < 1
        if inside and figure[i] > _PART_FIGURE and part.size > _SPECK * host.size:
            part.dynamic, part.energy, part.direction = True, host.energy, host.direction
    return stays
