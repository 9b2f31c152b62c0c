float stored(ivec2 cell)
{
  return texelFetch(mask, clamp(cell, ivec2(0), ivec2(u.size) - 1), 0).r;
}

// A faint tint, and a line that is as wide on screen at any zoom.
void main()
{
  ivec2 first = ivec2(floor(at - 0.5));
  vec2 f = fract(at - 0.5);
  float upper = mix(stored(first), stored(first + ivec2(1, 0)), f.x);
  float lower = mix(stored(first + ivec2(0, 1)), stored(first + ivec2(1, 1)), f.x);
  float value = mix(upper, lower, f.y);
  float line = clamp(1.2 - abs(value - u.outline) / max(fwidth(value), 1e-5), 0.0, 1.0);
  color = vec4(0.08, 0.72, 1.0, 1.0) * max(0.01 * value, line);
}
