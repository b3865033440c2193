'use client';
import { useEffect } from 'react';
import { exerciseEntry } from '../entries.js';
import { publish } from '../exercise.js';

export default function Page() {
  useEffect(() => void publish(exerciseEntry(location.href)), []);
  return null;
}
