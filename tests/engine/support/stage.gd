extends Node3D
## A small scene at work, with one object of each class that has something to set.

const World := preload("res://support/world.gd")
const Land := preload("res://support/land.gd")
const FROM := Vector3(-6, 1.5, 0)
const TO := Vector3(6, 1.5, 0)

## By class.
var cast := {}


func build():
	World.walled_yard(self)
	var mapper = await World.baked(self, Vector3(20, 10, 20), 0.5)
	var heights = await Land.baked(
		self,
		{
			position = Vector3(100, 0, 0),
			size = Vector2(32, 32),
			samples_per_dimension = 16,
			height_image = Land.image(17)
		}
	)
	var navigator = World.agent(self, FROM)
	navigator.avoidance_enabled = true
	navigator.target_position = TO
	var follower = NavFollower3D.new()
	navigator.add_sibling(follower)
	var obstacle = NavObstacle3D.new()
	obstacle.size = Vector3.ONE
	obstacle.position = Vector3(3, 1, 3)
	var link = NavLink3D.new()
	link.start_position = Vector3(-3, 1, -3)
	link.end_position = Vector3(3, 1, -3)
	var crowd = NavCrowd3D.new()
	var area = NavArea3D.new()
	area.area_name = "mud"
	area.size = Vector3.ONE * 2
	area.position = Vector3(6, 1, 6)
	var nodes = [obstacle, link, area, crowd, NavRoof3D.new(), NavigatorManager.new()]
	nodes.append(NavBakeAnchor3D.new())
	nodes.map(add_child)
	crowd.add_agents([Vector3(-6, 3, -6), Vector3(-6, 3, -4)])
	crowd.target_position = Vector3(-6, 3, 6)
	await navigator.path_ready
	var result = mapper.find_path(FROM, TO)
	var others = [mapper.data, navigator.settings, NavPlaceQuery.new(), NavPathSolver.new(), result]
	others.append(heights.data)
	for object in [mapper, heights, navigator, follower] + nodes + others:
		cast[object.get_class()] = object


## Uses whatever has been set.
func act():
	for mapper in [cast.NavigationMapper3D, cast.NavHeightMapper3D]:
		mapper.bake(false)
		mapper.find_path(FROM, TO, cast.NavPathSettings)
	cast.NavigationMapper3D.find_places(cast.NavPlaceQuery, FROM, TO, cast.NavPathSettings)
	for _frame in 2:
		await get_tree().physics_frame


## Good ones, for a method as ClassDB describes it.
func arguments_for(method):
	return method.args.map(value_for)


func value_for(info):
	var values = {
		TYPE_INT: 1,
		TYPE_FLOAT: 1.0,
		TYPE_VECTOR3: FROM,
		TYPE_VECTOR3I: Vector3i.ONE,
		TYPE_PACKED_VECTOR3_ARRAY: PackedVector3Array([TO]),
		TYPE_AABB: AABB(Vector3.ONE, Vector3.ONE),
		TYPE_OBJECT:
		cast.get("NavigationMapper3D" if info.name == "mapper" else info["class_name"]),
	}
	return values.get(info.type, type_convert(null, info.type))


## Begins work that has every signal of every class emitted. Of those that exclude each other,
## only `answer` comes.
func stir(answer := "path_ready"):
	var navigator = cast.Navigator3D
	cast.NavLink3D.start_position = FROM + Vector3.RIGHT
	cast.NavLink3D.end_position = TO + Vector3.LEFT * 2
	cast.NavLink3D.travel_cost = 0.01
	if answer in ["took_off", "landed"]:
		cast.NavLink3D.traversal = NavLink3D.TRAVERSE_JUMP
	navigator.block_after_duration = true
	navigator.time_to_block = 0.1
	navigator.stuck_time = 0.001
	cast.NavCrowd3D.add_agents([cast.NavCrowd3D.target_position, Vector3.UP * 500])
	navigator.repath()
	navigator.request_path(FROM, Vector3.UP * 500)
	navigator.request_path(FROM, Vector3.ONE * NAN)
	for mapper in [cast.NavigationMapper3D, cast.NavHeightMapper3D]:
		mapper.bake()
		NavPathSolver.new().solve(mapper, FROM, Vector3.ONE * 500)
	cast.NavigationMapper3D.rebake_region(AABB(Vector3.ZERO, Vector3.ONE))
	cast.NavArea3D.position = FROM
	if answer == "places_ready":
		cast.NavPathSolver.solve_places(cast.NavigationMapper3D, cast.NavPlaceQuery, FROM, TO)
	else:
		cast.NavPathSolver.solve(cast.NavigationMapper3D, FROM, TO)


func tell_answer(solver):
	var result = await solver.path_ready
	print("Cancelled." if result.code == NavPathResult.CANCELLED else result.description)
