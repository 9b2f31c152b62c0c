void main()
{
  gl_Position = u.to_clip * vec4(position, 0.0, 1.0);
  gl_Position.z = 0.0;
  across = gl_Position.xw;
  at = vec2(0.5 + 0.5 * position.x, 0.5 - 0.5 * position.y) * u.size;
}
