// collisions.epoch, with a tagged union.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  float x, y, z;
} vector;

typedef struct {
  vector centre;
  float radius;
} sphere;

typedef struct {
  vector centre, half;
} box;

typedef struct {
  vector centre;
  float radius, half;
} cylinder;

enum { SPHERE, BOX, CYLINDER, GROUND, KINDS };

typedef struct {
  int tag;
  union {
    sphere sphere;
    box box;
    cylinder cylinder;
    float height;
  };
} geometry;

static inline float square(float a) {
  return a * a;
}

static inline float apart(float a, float b) {
  return a > b ? a - b : b - a;
}

static inline float outside(float a, float b, float half) {
  float gap = apart(a, b) - half;
  return gap > 0 ? gap : 0;
}

static inline float across(vector a, vector b) {
  return square(a.x - b.x) + square(a.z - b.z);
}

static inline float across_to_box(vector a, const box *b) {
  return square(outside(a.x, b->centre.x, b->half.x)) +
         square(outside(a.z, b->centre.z, b->half.z));
}

static inline bool spheres(const sphere *a, const sphere *b) {
  return across(a->centre, b->centre) + square(a->centre.y - b->centre.y) <
         square(a->radius + b->radius);
}

static inline bool sphere_box(const sphere *a, const box *b) {
  return across_to_box(a->centre, b) + square(outside(a->centre.y, b->centre.y, b->half.y)) <
         square(a->radius);
}

static inline bool sphere_cylinder(const sphere *a, const cylinder *b) {
  float radial = outside(sqrtf(across(a->centre, b->centre)), 0, b->radius);
  return square(radial) + square(outside(a->centre.y, b->centre.y, b->half)) < square(a->radius);
}

static inline bool boxes(const box *a, const box *b) {
  return (apart(a->centre.x, b->centre.x) < a->half.x + b->half.x) &
         (apart(a->centre.y, b->centre.y) < a->half.y + b->half.y) &
         (apart(a->centre.z, b->centre.z) < a->half.z + b->half.z);
}

static inline bool cylinder_box(const cylinder *a, const box *b) {
  return (across_to_box(a->centre, b) < square(a->radius)) &
         (apart(a->centre.y, b->centre.y) < a->half + b->half.y);
}

static inline bool cylinders(const cylinder *a, const cylinder *b) {
  return (across(a->centre, b->centre) < square(a->radius + b->radius)) &
         (apart(a->centre.y, b->centre.y) < a->half + b->half);
}

#define PAIR(first, second) (KINDS * (first) + (second))

static bool collide(const geometry *a, const geometry *b) {
  switch (PAIR(a->tag, b->tag)) {
  case PAIR(SPHERE, SPHERE):
    return spheres(&a->sphere, &b->sphere);
  case PAIR(SPHERE, BOX):
    return sphere_box(&a->sphere, &b->box);
  case PAIR(SPHERE, CYLINDER):
    return sphere_cylinder(&a->sphere, &b->cylinder);
  case PAIR(SPHERE, GROUND):
    return a->sphere.centre.y - a->sphere.radius < b->height;
  case PAIR(BOX, SPHERE):
    return sphere_box(&b->sphere, &a->box);
  case PAIR(BOX, BOX):
    return boxes(&a->box, &b->box);
  case PAIR(BOX, CYLINDER):
    return cylinder_box(&b->cylinder, &a->box);
  case PAIR(BOX, GROUND):
    return a->box.centre.y - a->box.half.y < b->height;
  case PAIR(CYLINDER, SPHERE):
    return sphere_cylinder(&b->sphere, &a->cylinder);
  case PAIR(CYLINDER, BOX):
    return cylinder_box(&a->cylinder, &b->box);
  case PAIR(CYLINDER, CYLINDER):
    return cylinders(&a->cylinder, &b->cylinder);
  case PAIR(CYLINDER, GROUND):
    return a->cylinder.centre.y - a->cylinder.half < b->height;
  case PAIR(GROUND, SPHERE):
    return b->sphere.centre.y - b->sphere.radius < a->height;
  case PAIR(GROUND, BOX):
    return b->box.centre.y - b->box.half.y < a->height;
  case PAIR(GROUND, CYLINDER):
    return b->cylinder.centre.y - b->cylinder.half < a->height;
  default:
    return true;
  }
}

static void lower(geometry *a, float by) {
  if (a->tag == SPHERE) a->sphere.centre.y -= by;
  if (a->tag == BOX) a->box.centre.y -= 0.5f * by;
  if (a->tag == CYLINDER) a->cylinder.centre.x -= by;
}

static uint32_t seed = 1;

static int draw(void) {
  seed = seed * 1103515245 + 12345;
  return seed >> 16 & 0x3ff;
}

static float size(void) {
  return 0.5f + draw() / 512.0f;
}

static geometry body(void) {
  int kind = draw();
  float x = draw() / 32.0f, y = draw() / 32.0f, z = draw() / 32.0f, first = size();
  if (kind < 320) return (geometry){SPHERE, .sphere = {{x, y, z}, first}};
  if (kind >= 960) return (geometry){GROUND, .height = first};
  float second = size();
  if (kind < 640) return (geometry){BOX, .box = {{x, y, z}, {first, second, size()}}};
  return (geometry){CYLINDER, .cylinder = {{x, y, z}, first, second}};
}

int main(int argc, char **argv) {
  enum { COUNT = 1000 };
  static geometry bodies[COUNT];
  for (int at = 0; at < COUNT; at++)
    bodies[at] = body();
  int contacts = 0;
  for (int steps = atoi(argv[1]); steps > 0; steps--)
    for (int first = 0; first < COUNT; first++) {
      for (int second = 0; second < first; second++)
        contacts += collide(&bodies[first], &bodies[second]);
      lower(&bodies[first], 0.03125f);
    }
  printf("%d\n", contacts);
}
