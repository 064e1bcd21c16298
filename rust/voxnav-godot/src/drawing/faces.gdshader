// A sketch's faces, with a line wherever a coordinate of UV is whole.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never, fog_disabled;

void fragment() {
	vec2 pixel = max(fwidth(UV), vec2(1e-6));
	vec2 distance_in_pixels = abs(fract(UV + 0.5) - 0.5) / pixel;
	float line = 1.0 - min(min(distance_in_pixels.x, distance_in_pixels.y), 1.0);
	// Lines that are too dense to tell apart fade out.
	line *= 1.0 - smoothstep(0.1, 0.4, max(pixel.x, pixel.y));
	ALBEDO = OUTPUT_IS_SRGB ? COLOR.rgb : pow(COLOR.rgb, vec3(2.2));
	ALPHA = min(COLOR.a * (1.0 + 1.8 * line), 1.0);
}
