// Scripts in Hazel's style.

using System;
using Hazel;

namespace Sandbox
{
	public class Walker : Entity
	{
		private TransformComponent m_Transform;

		public float Speed;
		public Vector2 Heading = new Vector2(1.0f, 0.0f);

		void OnCreate()
		{
			Console.WriteLine($"Walker {ID} has a transform: {HasComponent<TransformComponent>()}");
			m_Transform = GetComponent<TransformComponent>();
		}

		void OnUpdate(float ts)
		{
			Vector3 step = Vector3.Zero;
			if (Input.IsKeyDown(KeyCode.D))
				step.XY = Heading * Speed;
			m_Transform.Translation += step;
		}
	}

	public class Watcher : Entity
	{
		public Entity Other;

		void OnUpdate(float ts)
		{
			Entity found = FindEntityByName("Hero");
			if (found != null && found.ID == Other.ID && FindEntityByName("Nobody") == null)
				Translation = new Vector3(found.Translation.XY, found.As<Walker>().Speed);
		}
	}
}
