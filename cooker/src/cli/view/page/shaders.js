// The two programs: one for instances of surfaces, and one for thick lines.

import { TEXTURE_WIDTH } from './meshes.js';

/** Where a surface takes its colour from. */
export const PAINT = { given: 0, layer: 1, cost: 2, distance: 3, unlit: 4 };
/** The colours of costs and distances, from the least to the most. */
export const RAMP = [0x5d7fb8, 0x5fc2b0, 0xf2dc6a, 0xf0523f];
/** The distance from the source, in metres, at which the ramp ends. */
export const RAMP_DISTANCE = 0.2;

const COMMON = `#version 300 es
precision highp float;
precision highp int;
uniform mat4 toClip;
uniform vec3 eye;
vec3 unpack(float color) { return vec3(ivec3(color) >> ivec3(16, 8, 0) & 255) / 255.0; }
`;

const SURFACE = {
  vertex: `
layout(location = 0) in vec3 position;
layout(location = 1) in float distanceFromSource;
uniform highp sampler2D instances;
uniform int first, paint;
uniform float color, selected, flash, highestCost;
// These stretch the unit cube over a surface that it stands in for.
uniform vec3 corner, size;
out vec3 offset;
out float share;
flat out vec3 base;
flat out float shade;
flat out vec4 glow;

vec4 texel(int part) {
  int at = 4 * (first + gl_InstanceID) + part;
  return texelFetch(instances, ivec2(at % ${TEXTURE_WIDTH}, at / ${TEXTURE_WIDTH}), 0);
}

void main() {
  mat3x4 rows = mat3x4(texel(0), texel(1), texel(2));
  // The body, the colour of its layer, its cost, and whether it has changed.
  vec4 about = texel(3);
  offset = vec4(corner + size * position, 1) * rows - eye;
  gl_Position = toClip * vec4(offset, 1);
  base = unpack(paint == ${PAINT.layer} ? about.y : color);
  // Each body has a shade of its own, or a crate would be lost on a floor of its colour.
  shade = 0.88 + 0.2 * fract(about.x * 0.618034);
  share = paint == ${PAINT.cost}
    ? log(about.z) / log(highestCost)
    : distanceFromSource * pow(abs(determinant(mat3(rows))), 1.0 / 3.0) / ${RAMP_DISTANCE};
  glow = about.w * flash > 0.0 ? vec4(0.45, 1, 0.6, 0.8 * flash) : vec4(1, 0.75, 0.3, about.x == selected ? 0.3 : 0.0);
}`,
  fragment: `
uniform int paint;
uniform float ceiling, opacity;
in vec3 offset;
in float share;
flat in vec3 base;
flat in float shade;
flat in vec4 glow;
out vec4 pixel;

vec3 ramp(float share) {
  const float colors[4] = float[](${RAMP.map((color) => `${color}.0`)});
  float at = clamp(share, 0.0, 0.999) * 3.0;
  return mix(unpack(colors[int(at)]), unpack(colors[int(at) + 1]), fract(at));
}

// A faint line at each whole metre gives bare surfaces their scale and their shape.
float metres(vec3 normal) {
  vec3 point = offset + fract(eye) - 0.002, blur = fwidth(point) + 1e-6;
  vec3 lines = (1.0 - min(abs(fract(point - 0.5) - 0.5) / blur, 1.0)) * (1.0 - smoothstep(0.05, 0.25, blur));
  lines *= step(abs(normal), vec3(0.8));
  return max(lines.x, max(lines.y, lines.z));
}

void main() {
  // This faces the eye, whatever the winding or the mirroring.
  vec3 normal = normalize(cross(dFdx(offset), dFdy(offset)));
  float line = metres(normal);
  if (offset.y + eye.y > ceiling) discard;
  float sun = max(dot(normal, vec3(0.26, 0.84, 0.48)), 0.0), lamp = abs(dot(normal, normalize(offset)));
  float light = 0.4 + 0.07 * normal.y + 0.04 * normal.x + 0.33 * sun + 0.2 * lamp;
  vec3 color = paint == ${PAINT.cost} || paint == ${PAINT.distance} ? ramp(share) : base;
  color = paint == ${PAINT.unlit} ? base : mix(color, glow.rgb, glow.a) * light * shade * (1.0 - 0.14 * line);
  pixel = vec4(color, 1) * opacity;
}`,
};

const LINE = {
  vertex: `
layout(location = 0) in vec4 startAndColor;
layout(location = 1) in vec4 endAndWidth;
uniform vec2 pixelSize;
flat out vec3 color;

vec4 inFront(vec4 end, vec4 other) {
  float depth = end.z + end.w;
  return depth < 0.0 ? mix(end, other, depth / (depth - other.z - other.w)) : end;
}

void main() {
  vec4 a = toClip * vec4(startAndColor.xyz - eye, 1), b = toClip * vec4(endAndWidth.xyz - eye, 1);
  vec4 start = inFront(a, b), end = inFront(b, a);
  vec2 along = normalize((end.xy / end.w - start.xy / start.w) / pixelSize + 1e-6);
  vec2 side = vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5;
  gl_Position = side.x < 0.0 ? start : end;
  gl_Position.xy += (along * side.x + vec2(-along.y, along.x) * side.y) * endAndWidth.w * pixelSize * gl_Position.w;
  if (max(a.z + a.w, b.z + b.w) < 0.0) gl_Position = vec4(2, 2, 2, 1);
  color = unpack(startAndColor.w);
}`,
  fragment: `
uniform float opacity;
flat in vec3 color;
out vec4 pixel;
void main() { pixel = vec4(color, 1) * opacity; }`,
};

/** @typedef {{program: WebGLProgram, at: Record<string, ?WebGLUniformLocation>}} Program */

/** @type {(gl: WebGL2RenderingContext, sources: {vertex: string, fragment: string}) => Program} */
function link(gl, sources) {
  const program = gl.createProgram();
  for (const stage of /** @type {const} */ (['vertex', 'fragment'])) {
    const shader = gl.createShader(stage === 'vertex' ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    if (!shader) continue;
    gl.shaderSource(shader, COMMON + sources[stage]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? '');
  const count = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
  const names = Array.from({ length: count }, (_, index) => gl.getActiveUniform(program, index)?.name ?? '');
  return { program, at: Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)])) };
}

/** @param {WebGL2RenderingContext} gl */
export const linkPrograms = (gl) => ({ surface: link(gl, SURFACE), line: link(gl, LINE) });
