void main()
{
  gl_Position = u.to_clip * vec4(position, 1.0);
  hair_clip = (u.to_hair_clip * vec4(position, 1.0)).zw;
}
