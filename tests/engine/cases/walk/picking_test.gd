extends "res://test_case.gd"
## pick(), in a house of 8 × 8 m with floors at 0 and 3 m, a roof at 6 m and a balcony to the east.

const World := preload("res://support/world.gd")
const OUTSIDE := Vector3(-12, 0, 0)
const DOWNSTAIRS := Vector3(2, 0, 2)
const UPSTAIRS := Vector3(2, 3, 2)
const STEEPLY := Vector3(0, -1, -0.1)

var _mapper: NavigationMapper3D
var _roof: NavRoof3D


func test_from_outside_a_click_on_the_house_reaches_the_ground_behind_it():
	for has_roof in [true, false]:
		await _house(has_roof)
		var picked = _pick(Vector3(0, 0, -7), Vector3(0, -1, -1), OUTSIDE)
		check_near(picked.position, Vector3(0, 0, -7), 0.01, str(has_roof))
		check_near(picked.normal, Vector3.UP, 0.001)
		check_eq(picked.roof, null)


func test_from_outside_with_no_other_hit_it_takes_the_storey_nearest_the_feet():
	for has_roof in [true, false]:
		await _house(has_roof)
		check_near(_pick(DOWNSTAIRS, STEEPLY, OUTSIDE).position, DOWNSTAIRS, 0.01)
		check_near(_pick(UPSTAIRS, STEEPLY, Vector3(5.5, 3, 0)).position, UPSTAIRS, 0.01)


func test_from_inside_a_click_goes_through_the_floors_above():
	for has_roof in [true, false]:
		await _house(has_roof)
		for feet in [DOWNSTAIRS, UPSTAIRS]:
			var picked = _pick(feet + Vector3.LEFT, STEEPLY, feet)
			check_near(picked.position, feet + Vector3.LEFT, 0.01)
			check_eq(picked.roof, _roof)


func test_the_first_steps_down_can_be_clicked_and_the_storey_below_cannot():
	for has_roof in [true, false]:
		await _house(has_roof)
		var step = Vector3(0.75, 2.4, -3)
		check_near(_pick(step, Vector3.DOWN, UPSTAIRS).position, step, 0.01)
		var low_step = Vector3(-2.25, 0.4, -3)
		check_eq(_pick(low_step, Vector3.DOWN, UPSTAIRS, 5.0), {})
		_mapper.pick_max_below_feet = 2.8
		check_near(_pick(low_step, Vector3.DOWN, UPSTAIRS, 5.0).position, low_step, 0.01)


func test_a_click_on_the_face_of_a_step_is_on_the_stairs():
	await _house(true)
	var picked = _pick(Vector3(-1.5, 0.9, -3), Vector3(1, -0.3, 0), DOWNSTAIRS, 1.0)
	check_near(picked.position, Vector3(-1.5, 1.0, -3), 0.25)


func test_from_inside_a_single_hit_outside_is_used():
	for has_roof in [true, false]:
		await _house(has_roof)
		check_near(_pick(OUTSIDE, STEEPLY, UPSTAIRS).position, OUTSIDE, 0.01)


func test_the_margin_of_a_balcony_gives_a_place_on_it():
	for has_roof in [true, false]:
		await _house(has_roof)
		for feet in [UPSTAIRS, OUTSIDE]:
			var picked = _pick(Vector3(6.9, 3, 0), Vector3(1, -1, 0), feet, 3.0)
			check_near(picked.position, Vector3(6.55, 3, 0), 0.15, str([has_roof, feet]))


func test_a_miss_is_empty_and_a_bad_ray_is_named():
	await _house(true)
	check_eq(_mapper.pick(Vector3(0, 9, 0), Vector3.UP, OUTSIDE), {})
	check_eq(_mapper.pick(Vector3(900, 9, 0), Vector3.DOWN, OUTSIDE), {})
	check_near(
		_mapper.pick(OUTSIDE + Vector3.UP * 4000, Vector3.DOWN, OUTSIDE).position, OUTSIDE, 0.01
	)
	expect_error("direction must not be zero")
	check_eq(_mapper.pick(Vector3.ZERO, Vector3.ZERO, OUTSIDE), {})


func test_a_roof_covers_its_turned_box():
	await _house(true)
	check(_roof.covers(DOWNSTAIRS) and _roof.covers(UPSTAIRS))
	check(not _roof.covers(Vector3.UP * 6) and not _roof.covers(Vector3(5, 1, 0)))
	_roof.rotation.y = PI / 4
	check(_roof.covers(Vector3(5, 1, 0)))


## The ray begins `back` from the point that it is aimed at.
func _pick(aim, direction, feet, back := 30.0):
	return _mapper.pick(aim - direction.normalized() * back, direction, feet, World.walker())


func _house(has_roof):
	for child in get_children():
		child.queue_free()
	await frames(1)
	World.slab(self, Vector3(60, 1, 60), Vector3.ZERO)
	World.stairs(self, Vector3(-2.7, 0, -3), 15, 0.2, 0.3, 2.0)
	World.slab(self, Vector3(8, 0.2, 6), Vector3(0, 3, 1))
	World.slab(self, Vector3(2.2, 0.2, 2), Vector3(2.9, 3, -3))
	World.slab(self, Vector3(3, 0.2, 4), Vector3(5.5, 3, 0))
	World.slab(self, Vector3(8, 0.2, 8), Vector3(0, 6, 0))
	for z in [-4.1, 4.1]:
		World.slab(self, Vector3(8, 6, 0.2), Vector3(0, 6, z))
	_roof = null
	if has_roof:
		_roof = NavRoof3D.new()
		_roof.size = Vector3(8, 6, 8.4)
		_roof.position.y = 3
		add_child(_roof)
	_mapper = await World.baked_with(self, {})
