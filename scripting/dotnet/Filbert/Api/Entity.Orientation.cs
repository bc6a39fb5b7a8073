// The directions, angles and matrices of an entity.

using Filbert.Hosting;

namespace Filbert;

/// <summary>
/// Adds members to <see cref="Entity"/>. They are extensions, so that a game's own <c>Forward</c>, <c>Up</c> or
/// <c>LookAt</c> keeps its meaning inside a script.
/// </summary>
public static class EntityOrientation
{
    extension(Entity entity)
    {
        /// <summary>The direction that the entity faces in world space: its own -Z.</summary>
        public Vector3 Forward => entity.WorldRotation.Forward;

        /// <summary>The direction of the entity's own X in world space.</summary>
        public Vector3 Right => entity.WorldRotation.Right;

        /// <summary>The direction of the entity's own Y in world space.</summary>
        public Vector3 Up => entity.WorldRotation.Up;

        /// <summary>
        /// The rotation relative to the parent, as the angles of <see cref="Quaternion.EulerAngles"/>.
        /// </summary>
        public Vector3 EulerAngles
        {
            get => entity.Rotation.EulerAngles;
            set => entity.Rotation = Quaternion.FromEuler(value);
        }

        /// <summary>The matrix from the entity's own space to its parent's.</summary>
        public Matrix4 LocalMatrix => Matrix4.FromTransform(entity.Translation, entity.Rotation, entity.Scale);

        /// <summary>The matrix from the entity's own space to world space. It is always up to date.</summary>
        public Matrix4 WorldMatrix => Call.New.Put(entity).Send("Entity.WorldMatrix"u8).Get<Matrix4>();

        /// <summary>Turns the entity to face a point in world space. Its own position changes nothing.</summary>
        /// <param name="target">The point.</param>
        /// <param name="up">The direction that the entity's own Y stays close to. The default is +Y.</param>
        public void LookAt(Vector3 target, Vector3? up = null)
        {
            Vector3 direction = target - entity.WorldTranslation;
            if (direction != Vector3.Zero)
            {
                entity.WorldRotation = Quaternion.LookTowards(direction, up ?? Vector3.Up);
            }
        }
    }
}
